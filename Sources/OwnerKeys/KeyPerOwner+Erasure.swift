import FieldCrypto
import MigrationEngine
import StoreAPI
import Wording

extension KeyPerOwner {
  /// What in the rows would make it untrue that one key, and no other, protects an owner's values; or would take
  /// somebody else's values with that key. It reads every row of the tables that have owners.
  func obstacles(toGivingUp row: WrappedOwnerKey, consent: ErasureConsent) throws -> [Finding] {
    let owned = state.tables.filter(\.hasOwners)
    var findings = owned.flatMap { table in table.fields.compactMap { catalog.absence(of: $0, in: table) } }
    findings += try unrunTables() + copiesOfWrap(row)
    for table in owned where catalog.tables[table.name] != nil {
      var layout = try tables.layout(tables.presentFields(of: table), of: table, for: .reading)
      layout.narrow(toOwner: nil)
      let tally = try tables.walk(layout, in: .compare, mode: .transient) { [layout] in
        try OwnerAudit(layout, keyring: $0, owner: row.ownerID, keyIDs: row.allKeyIDs)
      }
      for (slot, counts) in zip(layout.slots, tally.fields) {
        for (outcome, code, predicate, remedy) in OwnerAudit.obstacles
        where counts[outcome] > 0 && !consent.covers(outcome) {
          let rows = tally.problems.filter { $0.kind == outcome && $0.column == slot.field.column }.prefix(5).map(\.row)
          findings.append(
            Finding(
              code, table.name, slot.field.column, "\(predicate), as in row \(rows.joined(separator: ", "))",
              remedy: remedy))
        }
      }
    }
    return findings
  }

  /// Their values are still plaintext, or under the main key.
  private func unrunTables() -> [Finding] {
    let drafts = (try? tables.planner())?.drafts ?? []
    return drafts.filter { $0.record.hasOwners && $0.needsFirstPass }.map {
      Finding(
        .plaintextRemains, $0.record.name, nil,
        "has settings in the policy that no run has applied to its owners' rows",
        remedy: "`\(command: .run)`, and `\(command: .finalize, .yes)`")
    }
  }

  /// A backup table or an audit log of `user_keys` would bring the key back.
  private func copiesOfWrap(_ row: WrappedOwnerKey) throws -> [Finding] {
    let ids = row.allKeyIDs.map(\.description)
    var findings: [Finding] = []
    var unread: [TableName] = []
    for table in try tables.store.storedTables(sparingViewsOf: []) where table.root != state.ownerKeys?.name {
      let fields = state.protectedTable(named: table.root)?.fields.filter { $0.paths == nil }.map(\.storedColumn) ?? []
      let columns = table.columns.filter { $0.kind == .text && !fields.contains($0.name) }.map {
        Search.Column(name: $0.name, isBytes: false, sieve: Search.Sieve(holding: ids))
      }
      if columns.isEmpty { continue }
      guard table.isReadable else {
        unread.append(table.root)
        continue
      }
      try tables.store.search(Search(in: table, columns: columns)) { position, value in
        let named = String(decoding: value.bytes, as: UTF8.self).matches(of: /dek[\\": ]+(\w{16})/).map { String($0.1) }
        guard named.contains(where: ids.contains) else { return true }
        findings.append(
          Finding(
            .unlistedCiphertext, table.root, columns[position].name,
            "holds a copy of the wrapped key of owner \(row.owner)",
            remedy: "delete that copy, and VACUUM its table, whose files keep the old values"))
        return false
      }
    }
    if !unread.isEmpty { reporter.warn(.unsearched(unread.uniqued(), for: "copies of the key")) }
    return findings
  }

  /// A blind index would let the operator test guesses at values that nobody can open. The caller holds the transaction.
  func clearIndexes(of row: WrappedOwnerKey, consent: ErasureConsent, in state: inout State) throws {
    for table in state.tables where table.hasOwners && table.fields.contains(where: { $0.lookup != nil }) {
      var layout = try tables.layout(tables.presentFields(of: table), of: table, for: .sealing)
      layout.narrow(toOwner: row.owner)
      try clearIndexes(in: layout) { field, number, batch in try field.examine(number, in: batch) == .forgotten }
      if consent.includesOwnerless {
        layout.narrow(toOwner: nil)
        try clearIndexes(in: layout) { field, number, batch in field.isUnder(row.allKeyIDs, number, in: batch) }
      }
      // Where a scrub copies single tables, that of the keys would leave the old indexes in this one's files.
      if catalog.scrubbedBytes == nil { state.update(table: table.id) { $0.progress.leaveOldValues() } }
    }
  }

  private func clearIndexes(
    in layout: TableLayout, where isChosen: @escaping (FieldCodec, Int, RowBatch) throws -> Bool
  ) throws {
    try tables.walk(layout, in: .empty, mode: .locked, isSilent: true) { keyring in
      let fields = try FieldCodec.all(in: layout, keyring: keyring)
      return EachRow { row, batch, _ in
        for field in fields where try isChosen(field, row, batch) { field.clearIndex(row, in: batch) }
      }
    }
  }
}
