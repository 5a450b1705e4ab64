import FieldCrypto
import StoreAPI
import Wording

extension SQLiteStore: LoadStore {
  package func loader(into destinations: [Destination]) throws -> any RowLoader {
    try SQLiteLoader(destinations, on: connection)
  }

  package func implicitRowid(of table: TableName) throws -> ImplicitRowid? {
    try SQLiteTable(table, on: connection).implicitRowid()
  }
}

/// Inserts each row as it comes, and compares what a column's affinity has made of it.
final class SQLiteLoader: RowLoader {
  private let destinations: [Destination]
  private let connection: Connection
  private let inserts: [Statement]
  private let probes: [Statement?]
  /// An application that leaves foreign keys off may have dangling rows of its own.
  private let danglingBefore: [[String: Int]]
  private let fullTextIndexes: [String]
  private var counts: [Int]

  init(_ destinations: [Destination], on connection: Connection) throws {
    self.destinations = destinations
    self.connection = connection
    counts = destinations.map { _ in 0 }
    danglingBefore = try destinations.map { try Self.danglingRows(of: $0.table.name, on: connection) }
    fullTextIndexes = try destinations.flatMap {
      try SQLiteTable($0.table.name, on: connection).fullTextIndexesToRebuild()
    }
    inserts = try destinations.map { destination in
      // OR ABORT overrides a constraint's ON CONFLICT, which could delete another row or skip this one.
      let sql = """
        INSERT OR ABORT INTO \(destination.table.name.sql) (\(destination.columnList))
        VALUES (\(Self.parameters(of: destination))) RETURNING \(destination.columnList)
        """
      return try Statement(sql, on: connection, isUTF16: connection.isUTF16())
    }
    probes = try destinations.enumerated().map { try Self.probe(for: $1, in: Self.probeTable($0), on: connection) }
  }

  func add(_ row: [Value?], to position: Int) throws {
    let destination = destinations[position]
    counts[position] += 1
    var name: String { destination.name(of: row, number: counts[position]) }
    let stored = row.prefix(destination.columns.count)
    let probed = row.dropFirst(destination.columns.count)
    let changed: Int?
    do {
      changed =
        try Self.firstChange(in: stored, for: destination.columns, by: inserts[position])
        ?? probes[position].flatMap { try Self.firstChange(in: probed, for: destination.probes, by: $0) }
    } catch let error as StoreError where error.kind == .rejected {
      if error.message.hasPrefix("UNIQUE") { throw destination.collision(row: name, on: error.message) }
      throw StoreError.constraint("\(destination.table.name), row \(name): \(error.message)")
    }
    if let changed { throw destination.misfit(in: changed, row: name) }
  }

  func finish() throws {
    for (destination, before) in zip(destinations, danglingBefore) {
      let table = destination.table.name
      for (parent, count) in try Self.danglingRows(of: table, on: connection) where count > before[parent] ?? 0 {
        let rows = (count - (before[parent] ?? 0)).counting("row")
        throw StoreError.constraint("the foreign key from \(table) to \(parent) would be broken by \(rows)")
      }
    }
    for destination in destinations { try CoreDataCounters(connection: connection).advance(past: destination.table) }
    for index in Set(fullTextIndexes).map(SQLText.quote) {
      try connection.execute("INSERT INTO \(index) (\(index)) VALUES ('rebuild')")
    }
    for position in probes.indices where probes[position] != nil {
      try connection.execute("DROP TABLE \(Self.probeTable(position))")
    }
  }

  private static func parameters(of destination: Destination) -> String {
    var marks = destination.columns.indices.map { "?\($0 + 1)" }
    if destination.yieldsRowid, let rowid = destination.columns.last?.name, let mark = marks.popLast() {
      marks.append(
        "(SELECT \(mark) WHERE NOT EXISTS (SELECT 1 FROM \(destination.table.name.sql) WHERE \(rowid) = \(mark)))")
    }
    return marks.joined(separator: ", ")
  }

  private static func probeTable(_ position: Int) -> String { "temp.migrator_probe_\(position)" }

  /// Overwrites the one row of a table that has the columns' affinities. Temporary tables are in memory.
  private static func probe(for destination: Destination, in table: String, on connection: Connection) throws
    -> Statement?
  {
    if destination.probes.isEmpty { return nil }
    let cells = destination.probes.indices.map { "c\($0)" }
    let copies = zip(destination.probes, cells).map { "\(SQLText.quote($0.name)) AS \($1)" }.joined(separator: ", ")
    try connection.execute("CREATE TABLE \(table) AS SELECT \(copies) FROM main.\(destination.table.name.sql) WHERE 0")
    let list = cells.joined(separator: ", ")
    let marks = cells.map { _ in "?" }.joined(separator: ", ")
    let sql = "REPLACE INTO \(table) (rowid, \(list)) VALUES (1, \(marks)) RETURNING \(list)"
    return try Statement(sql, on: connection, isUTF16: connection.isUTF16())
  }

  /// Inserts `cells`, and returns the index of one that does not come back as it went in.
  private static func firstChange(in cells: ArraySlice<Value?>, for columns: [Destination.Column], by insert: Statement)
    throws -> Int?
  {
    try insert.running {
      for (place, cell) in cells.indices.enumerated() {
        do {
          try cells[cell].map { try insert.bind($0, at: place + 1) } ?? insert.bindNull(at: place + 1)
        } catch let error as StoreError where error.kind == .rejected {
          return cell
        }
      }
      _ = try insert.step()
      let changed = try cells.indices.enumerated().first { place, cell in
        try !keeps(cells[cell], as: insert.value(place), columns[place].fidelity)
      }
      _ = try insert.step()
      return changed?.element
    }
  }

  /// By the table that they refer to.
  private static func danglingRows(of table: TableName, on connection: Connection) throws -> [String: Int] {
    let sql = "SELECT parent, count(*) FROM pragma_foreign_key_check(?) GROUP BY parent"
    return Dictionary(try connection.rows(sql, table.name) { ($0.text(0), $0.integer(1)) }, uniquingKeysWith: +)
  }

  static func keeps(_ given: Value?, as stored: Value?, _ fidelity: Destination.Fidelity) -> Bool {
    if fidelity == .nothing || given?.bytes == stored?.bytes { return true }
    guard fidelity == .value, let given, let stored else { return false }
    let before = String(decoding: given.bytes, as: UTF8.self)
    let after = String(decoding: stored.bytes, as: UTF8.self)
    if given.type == .real && stored.type == .real { return Double(before) == Double(after) }
    return normalized(before).map { $0 == normalized(after) } ?? false
  }

  /// One spelling for each number. Nil for other text, such as `007`, whose zeros would be lost.
  private static func normalized(_ number: String) -> String? {
    let parts = number.lowercased().split(separator: "e", omittingEmptySubsequences: false)
    let sign = number.hasPrefix("-") ? "-" : ""
    let halves = parts[0].dropFirst(sign.count).split(separator: ".", omittingEmptySubsequences: false)
    let digits = halves.joined()
    guard parts.count <= 2, halves.count <= 2, let exponent = parts.count == 2 ? Int16(parts[1]) : 0,
      halves[0] == "0" || halves[0].first.map({ $0 != "0" }) == true, digits.allSatisfy({ $0.isASCII && $0.isNumber })
    else { return nil }
    let significant = digits.drop { $0 == "0" }
    let zeros = significant.reversed().prefix { $0 == "0" }.count
    let scale = Int(exponent) + zeros - (digits.count - halves[0].count)
    return significant.isEmpty ? "0" : "\(sign)\(significant.dropLast(zeros))e\(scale)"
  }
}
