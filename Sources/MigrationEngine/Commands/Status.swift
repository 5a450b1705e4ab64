import FieldCrypto
import StoreAPI
import Wording

/// What the database has recorded.
package struct Status: Encodable, Sendable {
  package struct Migration: Encodable, Sendable {
    package var id: Int
    package var status: MigrationEngine.Migration.Status
    package var fields: [String]
    package var startedAt: String
    package var finishedAt: String?
    package var snapshot: Snapshot
  }

  package struct Snapshot: Encodable, Sendable {
    /// `pending`, `ready`, `missing`, `skipped` or `deleted`.
    package var status: String
    package var path: String?
    package var bytes: Int
    package var rows: Int
  }

  package struct Table: Encodable, Sendable {
    package var table: String
    package var fields: [String]
    /// The phase that is under way or comes next; nil if there is none.
    package var phase: Phase?
    package var rowsDone: Int
    /// Nil until a walk has counted them.
    package var rowsTotal: Int?
    package var validatedAt: String?
    package var isScrubbed: Bool
    package var scrubShortfalls: [String]
  }

  package struct Key: Encodable, Sendable {
    package enum Status: String, Encodable, Sendable {
      case current
      /// A rotation has replaced it, and values may still be under it.
      case rotating
      /// The database needs no copy of it from anyone.
      case retired
    }

    package var id: KeyID
    package var status: Status
    package var since: String
    package var retiredAt: String?
    /// The migrations whose snapshots are under it.
    package var snapshots: [Int]
  }

  /// How many owners' keys are under a main key, and how many only their owners can open.
  package struct Owners: Encodable, Sendable {
    package var held: Int
    package var locked: Int

    package init(held: Int, locked: Int) {
      self.held = held
      self.locked = locked
    }
  }

  package var engine: String
  package var database: String
  package var isRunning: Bool
  package var keyID: KeyID?
  /// Of the key that the blind indexes are under, which no rotation changes.
  package var lookupKeyID: KeyID?
  /// Oldest first.
  package var keys: [Key]
  package var owners: Owners?
  package var migrations: [Migration]
  package var tables: [Table]
  package var warnings: [Finding]
  /// Oldest first.
  package var history: [HistoryEntry]
  /// The step that the state calls for.
  package var next: Advice
}

/// `status`. It reads our own tables alone, so it needs no key and waits for no run.
package struct StatusReader {
  private let runner: Runner
  private let ledger: Ledger
  private let tables: Tables
  private let snapshots: Snapshots
  private let owners: any Owners

  private var state: State { ledger.state }

  package init(in database: OpenDatabase) {
    runner = database.runner
    ledger = database.ledger
    tables = database.tables
    snapshots = database.snapshots
    owners = database.owners
  }

  package func read() throws -> Status { try runner.attempting(describesTables: false, loaded) }

  /// Of the state as it was last loaded, with its tables in the same order.
  package func loaded() throws -> Status {
    let checkpoints = try ledger.all(Checkpoint.self)
    return Status(
      engine: tables.catalog.engine, database: tables.catalog.label, isRunning: try tables.store.hasRunner(),
      keyID: state.key?.id,
      lookupKeyID: state.key?.lookupKeyID, keys: keyStatuses, owners: try owners.counts(),
      migrations: state.migrations.map(status), tables: state.tables.map { status(of: $0, checkpoints) },
      warnings: state.remainingPlaintext,
      history: try ledger.all(HistoryEntry.self).sorted { $0.recordName < $1.recordName }, next: nextStep)
  }

  private var nextStep: Advice {
    let phases = state.tables.compactMap(nextPhase)
    if phases.contains(.decrypt) || phases.contains(.restore) {
      return
        "repeat the `rollback` that stopped, with \(Advice.sameOptions); the last one goes without \(option: .keepSchema)"
    }
    if state.key?.isRotating == true { return "`\(command: .rotate)` goes on" }
    if state.preparedMigration != nil { return State.stepAfterPrepare }
    if !phases.isEmpty { return "`\(command: .run)` goes on" }
    if state.tables.contains(where: \.progress.needsScrub) { return "`\(command: .run)` scrubs the old plaintext" }
    return state.tables.isEmpty ? "`\(command: .plan)`" : state.stepAfterRun
  }

  private var keyStatuses: [Status.Key] {
    guard let key = state.key else { return [] }
    return key.earlier.map {
      Status.Key(
        id: $0.id, status: $0.retiredAt == nil ? .rotating : .retired, since: $0.since, retiredAt: $0.retiredAt,
        snapshots: state.snapshots(under: $0.id))
    } + [Status.Key(id: key.id, status: .current, since: key.since, snapshots: state.snapshots(under: key.id))]
  }

  private func status(of migration: Migration) -> Status.Migration {
    let record = migration.snapshot
    let path = snapshots.path(of: record)
    let status =
      switch (record.status, path) {
      case (.ready, nil): "missing"
      case (.deleted, .some): SnapshotRecord.Status.ready.rawValue
      default: record.status.rawValue
      }
    return Status.Migration(
      id: migration.id, status: migration.status, fields: migration.fields, startedAt: migration.startedAt,
      finishedAt: migration.finishedAt,
      snapshot: Status.Snapshot(status: status, path: path, bytes: record.bytes, rows: record.rows))
  }

  private func nextPhase(of table: ProtectedTable) -> Phase? {
    if table.fields.isEmpty { return .restore }
    if table.isRollingBack { return .decrypt }
    if state.key?.isRotating == true && table.fields.contains(where: \.isUnderMainKey) { return .rotate }
    if table.progress.needsEncrypting { return .encrypt }
    return table.progress.needsValidation ? .validate : nil
  }

  private func status(of table: ProtectedTable, _ checkpoints: [Checkpoint]) -> Status.Table {
    let phase = nextPhase(of: table)
    let parts = checkpoints.filter { $0.tableID == table.id && $0.phase == phase?.rawValue }
    let done = phase == nil ? table.validation?.rows ?? 0 : parts.reduce(0) { $0 + $1.tally.rows }
    return Status.Table(
      table: table.name.description, fields: table.fields.map(\.column), phase: phase, rowsDone: done,
      rowsTotal: (parts.first?.rowsTotal ?? table.validation?.rows).map { max($0, done) },
      validatedAt: table.validation?.time, isScrubbed: !table.progress.needsScrub,
      scrubShortfalls: table.scrub?.shortfalls ?? [])
  }
}
