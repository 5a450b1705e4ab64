import FieldCrypto
import StoreAPI
import Wording

extension Rollback {
  /// The most that is kept in memory of values that only look damaged.
  private static let lookalikeBytes = 16 << 20

  /// Asks the snapshots about damaged values, and takes new tallies of the tables where that changed anything.
  func consultSnapshots(_ scope: RollbackScope, tallies: inout [Int: Tally]) throws {
    let migrations = ledger.state.migrations.filter { scope.migrations.contains($0.id) }
    let damaged = ledger.state.tables.filter { tallies[$0.id]?.counts[.damaged] ?? 0 > 0 }
    guard !damaged.isEmpty || ledger.state.tables.flatMap(leavingFields).contains(where: \.holdsLookalikes) else {
      for migration in migrations { try snapshots.check(migration) }
      return
    }
    try reporter.phase(.repair) {
      for migration in migrations {
        try snapshots.read(migration, collectLookalikes)
        if options.restoresDamaged { try repair(from: migration, fields: leavingFields) }
      }
      for table in damaged {
        let step = ValueStep(table: table, columns: scope.fields[table.id] ?? [])
        tallies[table.id] = try step.decrypt(in: context, mode: .transient)
        if let tally = tallies[table.id] { summary.add(tally, only: Outcome.undone) }
      }
    }
  }

  /// With no marker, a damaged value cannot be told from one that is decrypted already. So it is looked for, and
  /// repaired if that is asked, before the first write.
  func holdsUnmarkedDamage(in scope: RollbackScope) throws -> Bool {
    func unmarked(of table: ProtectedTable) -> [ProtectedField] {
      leavingFields(of: table).filter { $0.hasNoMarker && $0.twin == nil && $0.library?.isValidated == true }
    }
    let records = ledger.state.tables.filter { !unmarked(of: $0).isEmpty }
    guard !records.isEmpty, !options.consent.assumesPlaintext else { return false }
    var damaged: [Tally] = []
    for table in records {
      let layout = try tables.layout(unmarked(of: table), of: table, for: .reading)
      damaged.append(try tables.validate(layout, mode: .transient, phase: .compare))
    }
    if options.restoresDamaged, damaged.contains(where: { $0.counts[.damaged] > 0 }) {
      for migration in ledger.state.migrations where scope.migrations.contains(migration.id) {
        try repair(from: migration, fields: unmarked)
      }
    }
    // What the snapshot gave back may itself look damaged, so it is counted rather than read again.
    guard damaged.reduce(0, { $0 + $1.counts[.damaged] }) > summary.counts[.restored] else { return false }
    for tally in damaged { summary.add(tally, only: [.status(.damaged)]) }
    return true
  }

  /// A value that looked damaged before the migration is the application's own, and a rollback leaves it.
  private func collectLookalikes(from reader: SnapshotReader) throws {
    let format = try EnvelopeFormat(context: nil, bindsRow: false, keyring: vault.keyring())
    var budget = Self.lookalikeBytes
    while let item = try reader.next() {
      guard case .row(_, let values) = item else { continue }
      for case let value? in values where budget > 0 {
        var opened: [UInt8] = []
        guard try format.open(value, in: RowContext(), into: &opened) == .damaged else { continue }
        if context.lookalikes.insert(Value(value.type, Array(value.bytes)[...])).inserted {
          budget -= value.bytes.count
        }
      }
    }
  }

  private func repair(from migration: Migration, fields: (ProtectedTable) -> [ProtectedField]) throws {
    guard migration.snapshot.status == .ready else {
      return reporter.warn(
        Finding(
          .snapshotMissing, "migration \(migration.id) has no snapshot to restore damaged values from",
          remedy: "put them right by hand, or from a backup"))
    }
    let survivors = Survivors()
    _ = try snapshots.read(migration) { reader in
      try SnapshotWindow.walk(
        reader, of: migration, in: tables, phase: .repair, fields: fields, transform: survivors.search)
    }
    let tallies = try snapshots.read(migration) { reader in
      try SnapshotWindow.walk(reader, of: migration, in: tables, phase: .repair, for: .opening, fields: fields) {
        try SnapshotRepairer($0, keyring: $1, window: $2, survivors: survivors)
      }
    }
    for tally in (tallies ?? [:]).values {
      summary.add(tally, only: [.action(.restored)])
      for problem in tally.problems.filter({ $0.kind == .status(.damaged) }).prefix(Tally.namedRows) {
        explain(problem)
      }
    }
  }

  private func explain(_ unrestored: RowProblem) {
    let place = "\(unrestored.table).\(unrestored.column ?? ""), row \(unrestored.row)"
    reporter.warn(
      Finding(
        .snapshotUnusable, "\(place), is not restored: \(unrestored.detail ?? "")",
        remedy: "put it right by hand or from a backup, or set it to NULL; then repeat the command"))
  }
}
