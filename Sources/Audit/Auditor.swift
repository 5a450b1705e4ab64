import Discovery
import MigrationEngine
import Wording

/// `report`: gathers the evidence of what is encrypted.
package struct Auditor {
  private let runner: Runner
  private let ledger: Ledger
  private let tables: Tables
  private let verifier: Verify
  private let statusReader: StatusReader

  private var state: State { ledger.state }

  package init(in database: OpenDatabase) {
    runner = database.runner
    ledger = database.ledger
    tables = database.tables
    verifier = Verify(Verify.Options(), in: database)
    statusReader = StatusReader(in: database)
  }

  /// Without `verifies` it only samples the application's rows, so it needs no key and waits for no run.
  package func evidence(version: String, verifies: Bool) throws -> Evidence {
    let verification = verifies ? try verifier.perform() : nil
    return try runner.attempting(describesTables: true) {
      let status = try statusReader.loaded()
      let now = Date()
      let tables = try zip(state.tables, status.tables).map { table, progress in
        let validation =
          if let verification { verification.validation(of: table, at: now) } else {
            standingValidation(of: table, after: status.history)
          }
        var entry = Evidence.Table(table, phase: progress.phase, validation: validation)
        entry.lostEnforcement = status.isRunning ? [] : try lostEnforcement(of: table)
        return entry
      }
      var evidence = Evidence(
        engine: status.engine, database: status.database, generatedAt: now.timestamp, version: version,
        isRunning: status.isRunning,
        verification: verification.map {
          Evidence.Check(status: $0.status, message: $0.message, hint: $0.hint, warnings: $0.warnings)
        },
        tables: tables, plaintext: try Exposure(in: self.tables, history: status.history),
        keys: status.keys.map { Evidence.Key($0, at: now) },
        lastRotationAt: status.keys.count > 1 ? state.key?.since : nil,
        slots: try state.slots.map { Evidence.Slot(kind: $0.kind, kdf: $0.kdf?.name, isDamaged: try !$0.isIntact()) },
        owners: try status.owners.map {
          Evidence.Owners(
            held: $0.held, locked: $0.locked, forgotten: try ledger.all(Erasure.self).count,
            owesScrub: state.ownerKeys?.needsScrub == true)
        },
        migrations: status.migrations, outOfReach: Unreachable.places(on: status.engine), history: status.history)
      evidence.verdict = Verdict(on: evidence)
      return evidence
    }
  }

  private func lostEnforcement(of table: ProtectedTable) throws -> [String] {
    let hasAny = table.isGuarded || table.fields.contains { $0.indexColumn != nil }
    guard hasAny, tables.catalog.names.contains(table.name) else { return [] }
    try tables.refresh(table.name)
    return tables.lostEnforcement(of: table).map(\.message)
  }

  /// The recorded validation, less the counts that our own commands have made void since.
  private func standingValidation(of table: ProtectedTable, after history: [HistoryEntry]) -> Reading? {
    guard let validation = table.validation, tables.catalog.names.contains(table.name) else { return nil }
    let later = history.filter { $0.time > validation.time }.map(\.command)
    // Decrypting one owner's rows leaves no mark on the table's record, and a run clears the mark of a rollback.
    let mayBeDecrypted = table.hasOwners || table.progress.needsValidation
    if later.contains("import") || (later.contains("rollback") && mayBeDecrypted) { return nil }
    let earlier = state.migrations.filter { $0.startedAt <= validation.time }.map(\.id)
    let columns = table.fields.filter { !$0.isRollingBack && earlier.contains($0.migration) }.map(\.column)
    return Reading(
      time: validation.time, rows: validation.rows, fields: validation.fields.filter { columns.contains($0.key) })
  }
}

/// One pass over a table's values.
private struct Reading {
  var time: String
  var rows: Int
  var fields: [String: OutcomeCounts]
}

extension Verification {
  fileprivate func validation(of table: ProtectedTable, at time: Date) -> Reading? {
    tables.first { $0.table == table.name.description }.map {
      let fields = Dictionary($0.fields.map { ($0.column, $0.counts) }) { first, _ in first }
      return Reading(time: time.timestamp, rows: $0.rows, fields: fields)
    }
  }
}

extension Evidence.Table {
  fileprivate init(_ table: ProtectedTable, phase: Phase?, validation: Reading?) {
    let validation = validation?.fields.isEmpty == false ? validation : nil
    let shortfalls = table.scrub?.shortfalls ?? []
    let scrub: Evidence.Scrub.Status =
      if table.progress.needsScrub { .owed } else if table.scrub == nil { .notNeeded } else {
        shortfalls.isEmpty ? .done : .partial
      }
    self.init(
      table: table.name.description, keyPer: table.ownerColumn, hasGuard: table.isGuarded, phase: phase,
      validatedAt: validation?.time, rows: validation?.rows,
      fields: table.fields.map { Evidence.Field($0, counts: validation?.fields[$0.column]) },
      scrub: Evidence.Scrub(status: scrub, time: table.scrub?.time, shortfalls: shortfalls))
  }
}

extension Evidence.Field {
  fileprivate init(_ field: ProtectedField, counts: OutcomeCounts?) {
    self.init(
      column: field.column, format: field.formatName,
      bind: field.library == nil ? field.bind : nil, libraryKeyID: field.library?.keyID, blindIndex: field.indexColumn,
      when: field.condition, paths: field.paths, twin: field.twin,
      twinPlaintext: field.twin == nil ? nil : field.plaintext, isInPolicy: field.isListed,
      coverage: counts.map(Coverage.init), counts: counts)
  }
}

extension Evidence.Key {
  fileprivate init(_ key: Status.Key, at now: Date) {
    func date(_ text: String) -> Date? { try? Date.ISO8601FormatStyle(includingFractionalSeconds: true).parse(text) }
    let end = key.retiredAt.flatMap(date) ?? now
    self.init(
      id: key.id, status: key.status, since: key.since, retiredAt: key.retiredAt,
      ageDays: date(key.since).map { max(0, Int(end.timeIntervalSince($0) / 86400)) }, snapshots: key.snapshots)
  }
}
