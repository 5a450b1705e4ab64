import FieldCrypto
import StoreAPI
import Wording

extension PostgresStore: LoadStore {
  package func loader(into destinations: [Destination]) throws -> any RowLoader {
    try PostgresLoader(destinations, on: server)
  }

  package func implicitRowid(of table: TableName) -> ImplicitRowid? { nil }
}

/// Stages every table's rows, and then inserts them all in one statement. Foreign keys are checked at its end, so the
/// tables and rows need no order, and may refer to each other in a circle.
final class PostgresLoader: RowLoader {
  private struct Failure: Decodable {
    var state: String
    var message: String
    var place: [Int]
  }

  private struct Counter: Decodable {
    var column: String
    var sequence: String
    var step: Int
  }

  private let server: Server
  private let staged: [StagedTable]

  init(_ destinations: [Destination], on server: Server) throws {
    self.server = server
    for destination in destinations { try Self.requireNoUnfedSearch(in: destination, on: server) }
    staged = try destinations.enumerated().map { try StagedTable($1, position: $0, on: server) }
  }

  func add(_ row: [Value?], to destination: Int) throws { try staged[destination].add(row) }

  func finish() throws {
    let filled = staged.filter { $0.count > 0 }
    for table in filled {
      try table.flush()
      // Some types refuse their input with errors of other classes, which quote it.
      guard let place = try attempt(table.inspection, catching: "OTHERS")?.place else { continue }
      throw table.destination.misfit(in: place[1], row: try table.rowName(place[0]))
    }
    if !filled.isEmpty { try insert(filled) }
    for table in filled { try advanceSequences(of: table.destination) }
    for table in staged { try server.run("DROP TABLE \(table.name)") }
  }

  /// A search column that the export lacks would stay empty, where a trigger is there to fill it.
  private static func requireNoUnfedSearch(in destination: Destination, on server: Server) throws {
    let table = destination.table
    let unfed = table.columns.first { column in
      column.type.base == "tsvector" && !column.isGenerated && !destination.columns.contains { $0.name == column.name }
    }
    guard let unfed, try Reaction.all(on: table.name, server).contains(where: \.isForInsert) else { return }
    throw StoreError(
      .rejected, "\(table.name).\(unfed.name) would be empty in the new rows: an import fires no trigger",
      hint: "make it a generated column; or drop the trigger, import, then fill the column and create it again")
  }

  /// Triggers are switched off by name, since the replica role would switch off foreign keys too.
  private func insert(_ tables: [StagedTable]) throws {
    let suppressions = try tables.map(\.destination.table.name).map { name in
      Suppression(of: try Reaction.all(on: name, server), on: name, firing: \.isForInsert) { false }
    }.filter { !$0.isEmpty }
    for suppression in suppressions { try server.run(suppression.before) }
    let parts = tables.enumerated().map { "part\($0) AS (\($1.insertion))" }.joined(separator: ", ")
    if let failure = try attempt("WITH \(parts) SELECT 1 INTO staged; SET CONSTRAINTS ALL IMMEDIATE") {
      for table in tables where failure.state == "23505" {
        if let collision = try table.collision() { throw collision }
      }
      throw StoreError.constraint(
        StoreError(ServerFailure(state: failure.state, message: failure.message, routine: "")).message)
    }
    for suppression in suppressions { try server.run(suppression.after) }
  }

  /// Runs PL/pgSQL, and catches there what the data makes it raise: the server would log such an error with the row.
  private func attempt(_ code: String, catching errors: String = "data_exception OR integrity_constraint_violation")
    throws -> Failure?
  {
    let block = """
      DECLARE staged record; place bigint[] := '{0,0}'; BEGIN \(code); PERFORM set_config('migrator.failure', '', true);
      EXCEPTION WHEN \(errors) THEN PERFORM set_config('migrator.failure',
        json_build_object('state', SQLSTATE, 'message', SQLERRM, 'place', place)::text, true); END
      """
    let outcome = try server.run([
      Statement("DO \(SQLText.literal(block))"), Statement("SELECT nullif(current_setting('migrator.failure'), '')"),
    ])
    return try outcome.text().map { try JSONDecoder().decode(Failure.self, from: Data($0.utf8)) }
  }

  /// ALTER SEQUENCE is undone with the transaction, which `setval` is not.
  private func advanceSequences(of destination: Destination) throws {
    let table = destination.table.name.sql
    let query = """
      SELECT attname AS column, seqrelid::regclass::text AS sequence, seqincrement AS step
      FROM pg_attribute LEFT JOIN pg_attrdef d ON adrelid = attrelid AND adnum = attnum, pg_sequence
      WHERE attrelid = $1::text::regclass AND EXISTS (
        SELECT FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND (
          (classid = 'pg_attrdef'::regclass AND objid = d.oid AND refobjid = seqrelid)
          OR (classid = refclassid AND objid = seqrelid AND refobjid = attrelid AND refobjsubid = attnum)))
      """
    for counter in try server.fetch(Counter.self, Statement(query, table))
    where destination.columns.contains(where: { $0.name == counter.column && $0.type.encoding == .int }) {
      let (edge, passes) = counter.step > 0 ? ("max", ">") : ("min", "<")
      let next = """
        SELECT wanted FROM \(counter.sequence),
          (SELECT \(edge)(\(SQLText.quote(counter.column)))::numeric + \(counter.step) AS wanted FROM \(table)) AS edge
        WHERE wanted \(passes) last_value::numeric + CASE WHEN is_called THEN \(counter.step) ELSE 0 END
        """
      guard try server.run(next).count > 0 else { continue }
      // This changes nothing, but keeps `nextval` out while we look again.
      let locked = try server.run([
        Statement("ALTER SEQUENCE \(counter.sequence) INCREMENT BY \(counter.step)"), Statement(next),
      ])
      if locked.count > 0, let wanted = locked.text() {
        try server.run("ALTER SEQUENCE \(counter.sequence) RESTART WITH \(wanted)")
      }
    }
  }
}
