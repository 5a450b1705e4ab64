import MigrationEngine
import MigrationPolicy
import OwnerKeys
import StoreAPI
import Wording

/// Makes tables ready for values that another database has sealed. It plans as a first run would, but keeps the
/// contexts and bindings that those values have.
package struct Arrival {
  private let tables: Tables
  private let reporter: Reporter
  private let snapshots: Snapshots
  private let surveyor: Surveyor
  private let owners: KeyPerOwner
  private let migration: Int
  /// The tables that are not protected here yet.
  private var newcomers: [(record: ProtectedTable, edits: [SchemaEdit])] = []

  /// `incoming` names tables and columns as this database does, which has described them. Nothing is written.
  /// With `isOwners`, it comes from an owner's file, and decides nothing that the operator has decided.
  package init(of incoming: [ProtectedTable], isOwners: Bool, in database: OpenDatabase) throws {
    tables = database.tables
    reporter = database.reporter
    snapshots = database.snapshots
    surveyor = database.surveyor
    owners = KeyPerOwner(in: database)
    let incoming = isOwners ? try incoming.map(tables.admittedFromOwner) : incoming
    migration = (tables.state.migrations.last?.id ?? 0) + 1
    _ = try owners.keyTable()
    var state = tables.state
    var entries: [TablePolicy] = []
    for table in incoming {
      let recorded = state.tables.first { $0.name == table.name }
      if let recorded, !recorded.fields.isEmpty { continue }
      let seed = try seed(from: table, over: recorded, id: recorded?.id ?? (state.tables.last?.id ?? 0) + 1)
      state.put(seed)
      entries.append(try (isOwners ? tables.policyEntry(narrowedTo: table) : nil) ?? entry(for: table))
    }
    if entries.isEmpty { return }
    let planner = try tables.planner(for: Policy(tables: entries), from: state)
    if isOwners, let draft = planner.drafts.first(where: { !$0.conflicts.isEmpty }) {
      throw MigrationError(ownersFile: "encrypts \(draft.record.name) in another way than the policy does")
    }
    if isOwners && tables.policy != nil { for draft in planner.drafts { try draft.requireOwnBindings() } }
    try survey(planner)
    for draft in planner.drafts {
      guard let source = incoming.first(where: { $0.name == draft.record.name }) else { continue }
      let record = try self.record(of: draft, like: source)
      let edits = try draft.edits(in: tables.catalog).filter { $0.kind != .guard }
      // Rows of owners who hold their keys may still be plaintext.
      let isComplete = record.progress.isValidated && !record.hasOwners
      newcomers.append(
        (record, edits + record.guardEdits(in: draft.table, for: isComplete ? .validatedRows : .unvalidatedRows)))
    }
  }

  /// Changes the schema, and returns the table of the owners' keys, if there is one. The caller holds the transaction.
  package func prepare(recordingIn state: inout State) throws -> OwnerKeyTable? {
    try tables.ledger.createIfMissing()
    for (record, edits) in newcomers {
      state.put(record)
      _ = try tables.apply(edits, to: record, recordingIn: &state)
    }
    if !newcomers.isEmpty { state.migrations.append(try newMigration()) }
    state.dropUnneededKeys()
    guard state.tables.contains(where: \.hasOwners) else { return nil }
    let name = KeyPerOwner.tableName(in: tables.catalog, state: state)
    if state.ownerKeys == nil { try owners.adoptKeyTable(in: &state) }
    return try OwnerKeyTable(tables.store.describe(name), in: tables.store)
  }

  private func newMigration() throws -> Migration {
    let now = Date().timestamp
    let records = newcomers.map(\.record)
    var snapshot = try snapshots.newRecord(for: migration)
    snapshot.status = .skipped
    let isDone = records.allSatisfy { !$0.progress.needsValidation }
    return Migration(
      id: migration, status: isDone ? .done : .validating,
      fields: records.flatMap { table in table.fields.map { "\(table.name).\($0.column)" } }, startedAt: now,
      finishedAt: isDone ? now : nil, snapshot: snapshot)
  }

  /// Its fields are not listed, so that the planner holds each one against the schema as it would a new one.
  private func seed(from source: ProtectedTable, over recorded: ProtectedTable?, id: Int) throws -> ProtectedTable {
    let described = try tables.catalog.tables[source.name] ?? tables.refresh(source.name)
    var seed = ProtectedTable(id: id, name: source.name, key: source.key, ownerColumn: source.ownerColumn)
    seed.versionColumn = source.versionColumn
    seed.fields = source.fields
    seed.edits = recorded?.edits ?? []
    let edits = seed.edits
    seed.updateFields { field in
      field.forgetEarlierMigrations()
      field.migration = migration
      field.isListed = false
      field.lookup = nil
      field.indexColumn = nil
      guard let column = described[column: field.column] else {
        if field.twin != nil { field.plaintext = .dropped }
        return
      }
      field.originalType = edits.first { $0.kind == .widen && $0.name == column.name }?.type ?? column.type
      let type = field.originalType
      field.earlier?[0].originalType = type
      if field.plaintext == .dropped { field.plaintext = .emptied }
    }
    return seed
  }

  /// A condition is in the source's dialect, so that of a policy at hand comes first.
  private func entry(for table: ProtectedTable) throws -> TablePolicy {
    let catalog = tables.catalog
    let local = tables.policyEntry(for: table.name)
    var entry = try table.policyEntry(named: table.name.qualified)
    entry.when = local?.when
    for (index, field) in table.fields.enumerated() {
      let listed = local?.fields.first { catalog.sameName($0.name.value, field.column) }
      if let listed { entry.fields[index].checks = listed.checks }
      if listed != nil || local?.when != nil { entry.fields[index].when = listed?.when }
    }
    return entry
  }

  private func survey(_ planner: Planner) throws {
    let plan: Plan
    do {
      plan = try surveyor.survey(planner, measuresAll: true).plan
    } catch let error as PolicyError where error.location == nil {
      throw MigrationError(
        .usage, error.description,
        hint: "write the condition for this database in a policy, and name it with \(option: .policy)")
    }
    guard plan.blockers.isEmpty else { throw MigrationError(blockers: plan.blockers) }
    let aboutRuns: [Finding.Code] = [.fieldNotListed, .missingObject, .diskSpace, .lossyFormat, .tableRewrite]
    for warning in plan.warnings where !aboutRuns.contains(warning.code) { reporter.warn(warning) }
  }

  /// It needs the work that the source's did, and a first pass if the table has rows of its own.
  private func record(of draft: TableDraft, like source: ProtectedTable) throws -> ProtectedTable {
    let hasRows = try tables.store.hasRows(in: draft.table, where: "1 = 1")
    var record = draft.record
    record.progress = TableProgress()
    if hasRows || !source.progress.isValidated { record.progress.restart() }
    record.updateFields { field in
      guard let original = source.fields.first(where: { $0.column == field.column }) else { return }
      field.isListed = original.isListed
      field.isFilled = nil
      field.library?.isValidated = !hasRows && original.library?.isValidated == true
      if field.bind != .row { field.rowKey = draft.key?.isImplicit == false ? draft.record.key : [] }
      if hasRows && field.plaintext == .emptied { field.plaintext = .kept }
    }
    return record
  }
}
