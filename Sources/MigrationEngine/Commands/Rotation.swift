import FieldCrypto
import StoreAPI
import Wording

/// `rotate`: makes a new key the database's, and moves every value to it.
package final class Rotation {
  package struct Options: Sendable {
    /// Wraps owners' keys again, and does not replace them.
    package var keepsOwnerKeys = false
    /// Retires the old key even though columns that no policy lists hold ciphertext under it.
    package var ignoresUnlisted = false
    package var scrub = ScrubChoice.limited

    package init() {}
  }

  private let options: Options
  private let runner: Runner
  private let ledger: Ledger
  private let vault: KeyVault
  private let tables: Tables
  private let reporter: Reporter
  private let scrubber: Scrubber
  private let owners: any Owners
  private let newKey: EncryptionKey
  /// What the operator gave, which may be the key that an earlier attempt has replaced.
  private let givenKey: EncryptionKey?
  private var rotated = 0
  private var rewrapped = 0
  private var ownerKeys = Tally(fields: 1)
  private var refused: [Int: Tally] = [:]
  private var validated: [Int: Tally] = [:]

  package init(to newKey: EncryptionKey, _ options: Options, in database: OpenDatabase) {
    self.options = options
    runner = database.runner
    ledger = database.ledger
    vault = database.vault
    tables = database.tables
    reporter = database.reporter
    scrubber = database.scrubber
    owners = database.owners
    self.newKey = newKey
    givenKey = vault.key
    ledger.incomingKey = newKey
  }

  package func perform() throws -> Summary { try runner.perform("rotate", attempt) }

  private func attempt() throws -> Summary {
    guard let record = ledger.state.key else {
      throw MigrationError(
        .usage, "\(tables.catalog.label) has no key to rotate",
        hint: "check \(option: .database); `\(command: .run)` encrypts it")
    }
    if record.id == newKey.id { try resume(record) } else { try begin(record) }
    try tables.clearInterruptedScrub()
    for table in ledger.state.tables {
      for field in table.fields where !field.isUnderMainKey {
        reporter.warn(
          Finding(
            .keyNotRotated, table.name, field.column, "is under its library's own key, which stays as it is",
            remedy: "rotate that key in the library's way"))
      }
    }
    var left = ledger.state.tables.filter { $0.fields.contains(where: \.isUnderMainKey) }
    let owned = options.keepsOwnerKeys ? [] : left.filter(\.hasOwners)
    try rewrap()
    var hasNewOwnerKeys = false
    for _ in 0...Run.sweeps where !left.isEmpty {
      try sweep(left)
      left.removeAll { !hasStaleValues($0) || refused[$0.id] != nil }
      // The application may have made more keys since, and their values have to move too.
      hasNewOwnerKeys = try rewrap() > 0 && !owned.isEmpty
      if hasNewOwnerKeys { left = (left + owned).uniqued() }
    }
    return try finish(hasValuesLeft: hasNewOwnerKeys)
  }

  /// One transaction changes the key, so that from its first batch on the database has a single key to ask for.
  private func begin(_ record: KeyRecord) throws {
    let oldKey = try vault.dataKey()
    try requireEveryField(seeksMoved: true)
    if record.earlier.contains(where: { $0.id == newKey.id }) {
      reporter.warn(
        Finding(
          .keyReused, "the new key, \(newKey.id), has been this database's key before",
          remedy: "if it may have leaked, rotate again to one from `\(command: .keygen)`"))
    }
    ledger.notes.append("from the key \(oldKey.id)")
    try ledger.transaction { state in
      try tables.walker.clear([.rotate, .validate])
      try state.beginRotation(from: oldKey, to: newKey)
    }
    vault.key = newKey
  }

  /// After a finished rotation, the old key is let in again, for what the application has sealed under it since.
  private func resume(_ record: KeyRecord) throws {
    guard !record.earlier.isEmpty else {
      throw MigrationError(
        .usage, "the new key, \(newKey.id), is this database's key already",
        hint: "`\(command: .keygen, .out("FILE"))` makes one")
    }
    if givenKey != nil, !record.earlier.contains(where: { $0.id == givenKey?.id }) { _ = try vault.dataKey() }
    vault.key = newKey
    _ = try vault.dataKey()
    try requireEveryField(seeksMoved: false)
    // What was validated in an earlier command may have been overwritten since.
    if try tables.walker.hasCheckpoints(of: .validate) {
      try ledger.transaction { _ in try tables.walker.clear([.validate]) }
    }
    // A passphrase stands for the key that it opened before.
    guard let givenKey = try givenKey ?? record.earlier.last.flatMap({ try record.earlierKey($0.id, under: newKey) }),
      record.earlier.first(where: { $0.id == givenKey.id })?.retiredAt != nil
    else { return }
    try ledger.transaction { state in
      try tables.walker.clear([.rotate, .validate])
      try state.readmit(givenKey, under: newKey)
    }
  }

  /// A field that has moved out of sight would stay under the old key, and be lost with it.
  private func requireEveryField(seeksMoved: Bool) throws {
    var blockers = try ledger.state.tables.flatMap { table in
      try table.fields.filter(\.isUnderMainKey).compactMap {
        try tables.catalog.absence(of: $0, in: table)
          ?? (seeksMoved ? tables.movedCiphertext(of: $0, in: table) : nil)
      }
    }
    for table in ledger.state.tables {
      blockers += table.fields.filter { $0.needsSource && $0.source?.isUnderMainKey == true }.map {
        Finding(
          .keyNotRotated, table.name, $0.column, "is being converted from a format that is under the old key",
          remedy: "finish that first, with `\(command: .run)`, and `\(command: .finalize, .yes)` if it has a twin")
      }
    }
    if ledger.state.ownerKeys != nil {
      blockers += type(of: owners).blockers(for: ledger.state.tables, in: tables.catalog, state: ledger.state)
    }
    try blockers.requireNone()
  }

  /// Gives a new key to each owner whose key is under an earlier main key, since that and an old backup open it. The old
  /// one stays in their row, for the values that an application may yet seal under it. Returns how many there were.
  @discardableResult
  private func rewrap() throws -> Int {
    guard ledger.state.ownerKeys != nil else { return 0 }
    ownerKeys = try reporter.phase(.rotate) { try owners.move(to: newKey, keepsKeys: options.keepsOwnerKeys) }
    rewrapped += ownerKeys.counts[.rewrapped]
    return ownerKeys.counts[.rewrapped]
  }

  private func sweep(_ records: [ProtectedTable]) throws {
    func layouts(for purpose: TableLayout.Purpose) throws -> [TableLayout] {
      try records.map { table in
        try tables.refresh(table.name)
        // With the main keys alone, what is under an owner's key is passed over, and a value under an old one is moved.
        var table = table
        if purpose == .sealing && options.keepsOwnerKeys { table.ownerColumn = nil }
        return try tables.layout(table.fields.filter(\.isUnderMainKey), of: table, for: purpose)
      }.filter { !$0.slots.isEmpty }
    }
    let main = try vault.keyring()
    let leaving = leavingKeyIDs
    var seals = 0
    var mainSeals = 0
    try reporter.phase(.rotate) {
      for layout in try layouts(for: .sealing) {
        let tally = try tables.walk(layout, in: .rotate) { try Rotator(layout, keyring: $0, main: main) }
        seals += tally.counts[.rotated]
        if layout.owner == nil { mainSeals += tally.counts[.rotated] }
        refused[layout.table.id] = tally.counts[.rejected] > 0 ? tally : nil
      }
    }
    try reporter.phase(.validate) {
      for layout in try layouts(for: .reading) {
        var tally = try tables.walk(layout, in: .validate) { try Validator(layout, keyring: $0, leavingKeys: leaving) }
        // Those are rows that have changed hands, which is a matter for `run`.
        for field in tally.fields.indices where layout.owner != nil && options.keepsOwnerKeys {
          tally.fields[field][.staleKey] = 0
        }
        validated[layout.table.id] = tally
      }
    }
    guard try tables.walker.hasCheckpoints(of: .rotate) || tables.walker.hasCheckpoints(of: .validate) || seals > 0
    else { return tables.walker.forgetUnsaved() }
    try ledger.transaction { state in
      try tables.walker.clear([.rotate, .validate])
      state.key?.seals += mainSeals
    }
    rotated += seals
  }

  private func hasStaleValues(_ table: ProtectedTable) -> Bool { (validated[table.id]?.counts[.staleKey] ?? 0) > 0 }

  private var leavingKeyIDs: [KeyID] { ledger.state.key?.earlier.filter { $0.retiredAt == nil }.map(\.id) ?? [] }

  private func finish(hasValuesLeft: Bool) throws -> Summary {
    var summary = Summary(.done, "")
    for tally in ledger.state.tables.flatMap({ [refused[$0.id], validated[$0.id]] }) + [ownerKeys] {
      if let tally { summary.add(tally) }
    }
    summary.counts[.rotated] = rotated
    summary.counts[.rewrapped] = rewrapped
    try owners.warnOfUnheldKeys(summary.counts)
    let nested: [Outcome] = options.ignoresUnlisted ? [] : [.remark(.nestedCiphertext)]
    let faults = Outcome.statuses([.misplaced, .damaged, .foreign, .retiredKey]) + [.action(.rejected)] + nested
    summary.problems.removeAll { !(faults + Outcome.statuses([.locked, .forgotten])).contains($0.kind) }
    if summary.counts.total(of: Outcome.pending) > 0 {
      reporter.warn(
        Finding(
          .plaintextRemains, "some values are not encrypted or indexed (\(summary.counts.listing(Outcome.pending)))",
          remedy: "`\(command: .run)` with the new key brings them up to date"))
    }
    summary.message =
      "moved \(rotated.counting("value"))\(rewrapped > 0 ? " and \(rewrapped.counting("owner key"))" : "") to the key \(newKey.id)"
    // A damaged value may yet be mended, and would then need the old key.
    // So would a value whose owner's row is missing from user_keys, once that row is put back.
    let astray: [Outcome] = ledger.state.tables.contains(where: \.hasOwners) ? [.status(.foreign)] : []
    let holding = [.remark(.staleKey), .status(.damaged), .action(.rejected)] + nested + astray
    let hasMovedAll = !hasValuesLeft && summary.counts.total(of: holding) == 0
    let objection = hasMovedAll ? try takeCensus() : nil
    let isComplete = hasMovedAll && objection == nil
    if isComplete { try ledger.commit { $0.retireEarlierKeys(at: Date().timestamp) } }
    if summary.counts.total(of: faults) > 0 {
      summary.status = .failed
      summary.hint = summary.counts.remedies(for: faults)
      summary.message +=
        "; found \(summary.counts.listing(faults))" + (isComplete ? "" : ", so the old key stays in use")
    } else if let objection {
      summary.fail(because: "\(objection), so the old key stays in use", hint: Census.Result.remedy)
    } else if !isComplete {
      summary.status = .stopped
      summary.message = "stopped with work left: values under the old key keep arriving"
      summary.hint = "make the application seal under the new key, then repeat the same command"
    } else {
      summary.message +=
        "; \(summary.counts[.sealed].counting("value")) authenticated, and none is under an earlier key"
      summary.hint =
        lookupAdvice + "take the old key out of the application; keep it only for earlier backups, exports and files"
    }
    if isComplete { try scrubber.scrubAfterRotation(options.scrub, amending: &summary) }
    return summary
  }

  /// What keeps the earlier keys from being retired.
  private func takeCensus() throws -> String? {
    let leaving = leavingKeyIDs
    guard !leaving.isEmpty else { return nil }
    let held = ledger.state.key?.earlierKeys(under: newKey).filter { leaving.contains($0.id) } ?? []
    let census = try Census(of: Census.Keys(ids: leaving, held: held), in: tables).take()
    for finding in census.found + census.unread { reporter.warn(finding) }
    return options.ignoresUnlisted ? nil : census.objection()
  }

  /// An application that derived its index key from the new key would find nothing, and let duplicates in.
  private var lookupAdvice: Advice {
    guard let id = ledger.state.key?.lookupKeyID,
      ledger.state.tables.flatMap(\.fields).contains(where: { $0.lookup != nil })
    else { return "" }
    return
      "keep the lookup key \(id) in the application, and derive none from the new key: `\(command: .keysExport, .lookup)` prints it; then "
  }

}
