import FieldCrypto

extension Session {
  /// What would make it untrue that one key, and no other, protects an owner's values; or would take somebody else's
  /// values with that key. It reads every row of the tables that have owners.
  package func obstacles(toGivingUp row: WrappedOwnerKey, consent: ErasureConsent) throws -> [Finding] {
    let owner = row.owner
    let tables = state.tables.filter { $0.hasOwners }
    var findings = snapshotsThatMayHold(owner)
    if !consent.assumesNoSnapshot { findings += try snapshotsOutOfReach(of: tables, thatMayHold: owner) }
    findings += tables.flatMap { table in table.fields.compactMap { catalog.absence(of: $0, in: table) } }
    for table in tables where catalog.tables[table.name] != nil {
      var layout = try layout(presentFields(of: table), of: table, for: .reading)
      layout.narrow(toOwner: nil)
      let tally = try walk(layout, in: .compare, mode: .transient) { [layout] in
        try OwnerAudit(layout, keyring: $0, owner: OwnerID(owner), keyIDs: row.allKeyIDs)
      }
      for (slot, counts) in zip(layout.slots, tally.fields) {
        for (outcome, code, predicate, remedy) in OwnerAudit.obstacles
        where counts[outcome] > 0 && !consent.covers(outcome) {
          let rows = tally.problems.filter { $0.kind == outcome && $0.column == slot.field.column }.prefix(5).map(\.row)
          let finding = Finding(
            code, table.name, slot.field.column, "\(predicate), as in row \(rows.joined(separator: ", "))",
            remedy: remedy)
          findings.append(finding)
        }
      }
    }
    return findings
  }

  /// Those that the state keeps, or whose files are where it says.
  func snapshotsThatMayHold(_ owner: String) -> [Finding] {
    let snapshots = Snapshots(session: self)
    return migrationsWithOwners.filter(isKept).map { migration in
      Finding(
        .snapshotHoldsOwner,
        "the snapshot of migration \(migration.id) may hold the values of owner \(owner), under the main key",
        remedy: snapshots.remedy(for: migration.snapshot))
    }
  }

  /// Records the operator's word that the snapshots which could not be found are gone, so that it is asked for once.
  package func writeOffLostSnapshots() throws {
    try commit { state in
      for migration in migrationsWithOwners {
        state.update(migration: migration.id) {
          $0.snapshot.wasNotFound = nil
          $0.snapshot.leftovers = nil
        }
      }
    }
  }

  private func isKept(_ migration: Migration) -> Bool {
    migration.snapshot.status == .ready || !Snapshots(session: self).files(of: migration.snapshot).isEmpty
  }

  /// Those that could not be found when they were to be deleted, and those that the state knows nothing of.
  private func snapshotsOutOfReach(of tables: [ProtectedTable], thatMayHold owner: String) throws -> [Finding] {
    let snapshots = Snapshots(session: self)
    let danger = "may hold the values of owner \(owner), under the main key"
    let lost = migrationsWithOwners.flatMap { migration in
      let record = migration.snapshot
      let isLost = record.wasNotFound == true || (record.status == .pending && snapshots.isOutOfReach(record))
      return (record.leftovers ?? []) + (isLost && !isKept(migration) ? [snapshots.places(of: record)[0]] : [])
    }
    let unrecorded = try snapshots.unrecorded(holding: Set(tables.flatMap(\.fields).map(\.context)))
    return lost.map { path in
      Finding(
        .snapshotHoldsOwner, "the snapshot \(path) \(danger), and was out of reach when it was to be deleted",
        remedy: "find it and delete it, with any .partial file; once no copy is left, add --assume-no-snapshot")
    }
      + unrecorded.map { path in
        Finding(
          .snapshotHoldsOwner, "the snapshot \(path), of which this database has no record, \(danger)",
          remedy: "finalize the database that took it, or delete it; "
            + "if that database never had this owner's rows, add --assume-no-snapshot")
      }
  }

  /// A snapshot does not record whose rows it holds, and some of them may since have been deleted.
  private var migrationsWithOwners: [Migration] {
    let owned = state.tables.filter { $0.hasOwners }
    return state.migrations.filter { migration in
      // One that was rolled back has left no record of its tables.
      migration.status == .rolledBack || owned.flatMap(\.fields).contains { $0.migration == migration.id }
        || migration.fields.contains { name in owned.contains { name.hasPrefix("\($0.name).") } }
    }
  }

  /// A blind index would let the operator test guesses at values that nobody can open. The caller holds the transaction.
  package func clearIndexes(of row: WrappedOwnerKey, consent: ErasureConsent, in state: inout State) throws {
    for table in state.tables where table.hasOwners && table.fields.contains(where: { $0.lookup != nil }) {
      var layout = try layout(presentFields(of: table), of: table, for: .sealing)
      layout.narrow(toOwner: row.owner)
      _ = try walk(layout, in: .empty, mode: .locked, isSilent: true) { [layout] in
        try IndexClearer(layout, keyring: $0)
      }
      layout.narrow(toOwner: nil)
      if consent.includesOwnerless { try clearIndexes(under: row.allKeyIDs, in: layout) }
      // Where a scrub copies single tables, that of the keys would leave the old indexes in this one's files.
      if catalog.scrubbedBytes == nil { state.update(table: table.id) { $0.owed.insert(.scrub) } }
    }
  }

  /// Removes the owners' old plaintext from the database's files, if some may be left, and then the old wraps.
  package func scrubAfterGivingUpKey(amending summary: inout Summary) throws {
    let isOwed = state.tables.contains { $0.hasOwners && $0.owed.contains(.scrub) }
    if isOwed { try scrub(isDemanded: nil, amending: &summary) } else { try scrubOwnerKeys(amending: &summary) }
  }

  private func clearIndexes(under ids: [KeyID], in layout: TableLayout) throws {
    _ = try walk(layout, in: .empty, mode: .locked, isSilent: true) { keyring in
      let fields = try FieldCodec.all(in: layout, keyring: keyring)
      return EachRow { row, batch, _ in
        for field in fields where field.isUnder(ids, row, in: batch) {
          field.clearIndex(row, in: batch)
        }
      }
    }
  }
}
