import StoreAPI
import Wording

/// One owner's work on their own rows, once an operator has prepared the schema.
///
/// An end user's role may read neither the state nor anyone else's rows. It then goes by the policy alone, records nothing
/// and claims nothing: each batch is safe beside any other writer.
package struct OwnRows {
  private let owner: String
  private let database: OpenDatabase

  private var tables: Tables { database.tables }

  package init(of owner: String, in database: OpenDatabase) {
    self.owner = owner
    self.database = database
  }

  package func areUnrecorded() throws -> Bool { try !tables.store.mayReadState() }

  /// The policy's tables, for a role that cannot read the state. It opens no key.
  package func plannedTables() throws -> [ProtectedTable] { try drafts().map(\.record) }

  private func drafts() throws -> [TableDraft] {
    try tables.store.obeyRowSecurity()
    try tables.load(describing: true)
    return try tables.planner().drafts.filter(\.record.hasOwners)
  }

  /// Runs `body` with the tables described, whether or not the state is within reach.
  package func reading<Result>(_ body: () throws -> Result) throws -> Result {
    guard try areUnrecorded() else { return try database.runner.attempting(body) }
    _ = try enter(makesKey: false)
    return try body()
  }

  func encrypt(consent: Consent) throws -> Summary {
    try working("run") { records in
      var encrypted = 0
      try database.reporter.phase(.encrypt) {
        for isFirst in [true, false] {
          for record in records {
            var layout = try tables.layout(
              record.listedFields, of: record, for: consent.sealingPurpose, consent: consent)
            if isFirst {
              guard let first = tables.policyEntry(for: record.name)?.first else { continue }
              layout.narrow(to: first.value)
            }
            encrypted += try seal(layout).counts[.encrypted]
          }
        }
      }
      var summary = try judge(records, consent: consent, after: "encrypted \(encrypted.counting("value")); ")
      summary.counts[.encrypted] = encrypted
      return summary
    }
  }

  func verify() throws -> Verification {
    let summary = try judge(enter(makesKey: false), consent: Consent(), after: "")
    return Verification(
      status: summary.status, message: summary.message, hint: summary.hint, counts: summary.counts,
      problems: summary.problems)
  }

  /// `finalize` for an owner: empties the plaintext beside their twins. Snapshots are the operator's.
  package func finalize(prefer: Consent.Side?, scrub: ScrubChoice) throws -> Summary {
    var consent = Consent()
    consent.prefer = prefer
    return try working("finalize", makesKey: false) { recorded in
      let records = try areUnrecorded() ? recorded : switchToTwins(of: recorded)
      var emptied = 0
      try database.reporter.phase(.empty) {
        for record in records {
          let twins = record.listedFields.filter { $0.twin != nil && $0.plaintext != .dropped }
          if twins.isEmpty { continue }
          let layout = try tables.layout(twins, of: record, for: .emptying, consent: consent)
          emptied += try seal(layout, emptiesTwins: true).counts[.emptied]
        }
      }
      var summary = try judge(
        records, consent: consent, after: "emptied \(emptied.counting("plaintext value")); ", areEmptied: true)
      summary.counts[.emptied] = emptied
      if try summary.status == .done && !areUnrecorded() { try database.scrubber.scrub(scrub, amending: &summary) }
      return summary
    }
  }

  /// Without the operator's word that the application writes the twins, a later run would take NULL beside one for an erasure.
  private func switchToTwins(of records: [ProtectedTable]) throws -> [ProtectedTable] {
    let isOwnStore = tables.state.key == nil
    guard isOwnStore || records.flatMap(\.listedFields).allSatisfy({ $0.twin == nil || $0.isSwitched == true }) else {
      throw MigrationError(
        .usage, "the application has not been said to use the twins",
        hint: "have the operator `\(command: .run, .prefer("ciphertext"))` first")
    }
    try database.ledger.commit { state in
      for record in records {
        state.update(table: record.id) { table in
          table.progress.leaveOldValues()
          table.updateFields { if $0.twin != nil { $0.isSwitched = true } }
        }
      }
    }
    return records.compactMap { tables.state[table: $0.id] }
  }

  @discardableResult
  private func seal(_ layout: TableLayout, emptiesTwins: Bool = false) throws -> Tally {
    try tables.walk(layout, in: emptiesTwins ? .empty : .encrypt, mode: .transient) {
      try Encryptor(layout, keyring: $0, emptiesTwins: emptiesTwins)
    }
  }

  private func working(_ command: String, makesKey: Bool = true, _ body: ([ProtectedTable]) throws -> Summary) throws
    -> Summary
  {
    guard try areUnrecorded() else {
      return try database.runner.perform(command) {
        let records = tables.state.tables.filter(\.hasOwners)
        try database.owners.enterScope(of: owner, in: records, makesKey: false)
        return try body(records)
      }
    }
    do {
      let summary = try body(enter(makesKey: makesKey))
      database.reporter.warn(
        Finding(
          .plaintextRemains, "old plaintext remains in the database's files, which this role cannot scrub",
          remedy: "have the operator `\(command: .run, .scrub)`"))
      return summary
    } catch let stop as Stop {
      return Summary(.stopped, stop.message, hint: "to go on, repeat the same `\(command)` command")
    }
  }

  /// The policy's tables that have owners, with the owner's key at hand.
  func enter(makesKey: Bool) throws -> [ProtectedTable] {
    let drafts = try drafts()
    try drafts.flatMap(obstacles).requireNone()
    let records = drafts.map { draft in
      var record = draft.record
      // Nothing here tells whether the application still writes the plaintext, so NULL there takes nothing away.
      record.updateFields { $0.isSwitched = true }
      return record
    }
    try database.owners.enterScope(of: owner, in: records, makesKey: makesKey)
    try database.owners.storeNewKeyUnrecorded()
    return records
  }

  private func obstacles(in draft: TableDraft) throws -> [Finding] {
    let name = draft.record.name
    var findings = draft.table.hazards.filter { $0.blocksTable && $0.code != .rowLevelSecurity }.map {
      $0.finding(in: name)
    }
    findings += try ConditionCheck(of: [draft], state: tables.state, store: tables.store).blockers(in: draft)
    if try draft.edits(in: tables.catalog).contains(where: \.isOfColumn) {
      findings.append(
        Finding(
          .missingPrivilege, name, nil, "is not ready for this policy",
          remedy: "have the operator `\(command: .prepare)` it"))
    }
    return findings
      + draft.record.listedFields.filter { $0.lookup != nil }.map {
        Finding(
          .missingPrivilege, name, $0.column, "has a blind index, whose key only the operator has",
          remedy: "take `lookup` out")
      }
  }

  private func judge(_ records: [ProtectedTable], consent: Consent, after work: String, areEmptied: Bool = false) throws
    -> Summary
  {
    var summary = Summary(.done, "")
    try database.reporter.phase(.validate) {
      for var record in records {
        record.updateFields { if areEmptied && $0.twin != nil && $0.plaintext == .kept { $0.plaintext = .emptied } }
        summary.add(
          try tables.validate(
            tables.layout(record.listedFields, of: record, for: .reading, consent: consent), mode: .transient))
      }
    }
    let (counts, faults) = (summary.counts, Outcome.faults + [.status(.skipped)])
    summary.problems.removeAll { !faults.contains($0.kind) }
    summary.message = "\(work)\(counts[.sealed].counting("value")) of owner \(owner) authenticated"
    if counts.total(of: faults) > 0 {
      summary.fail(because: "found \(counts.listing(faults))", hint: counts.remedies(for: faults))
    }
    return summary
  }
}
