import FieldCrypto

extension Session {
  /// Makes `newKey` the database's key, and moves every value to it.
  package func rotate(to newKey: EncryptionKey) throws -> Summary {
    let rotation = Rotation(session: self, newKey: newKey)
    return try perform("rotate", rotation.attempt)
  }
}

final class Rotation {
  private let session: Session
  private let newKey: EncryptionKey
  /// What the operator gave, which may be the key that an earlier attempt has replaced.
  private let givenKey: EncryptionKey?
  private var (rotated, rewrapped) = (0, 0)
  private var ownerKeys = Tally(fields: 1)
  private var refused: [Int: Tally] = [:]
  private var validated: [Int: Tally] = [:]

  init(session: Session, newKey: EncryptionKey) {
    self.session = session
    self.newKey = newKey
    givenKey = session.key
    session.incomingKey = newKey
  }

  func attempt() throws -> Summary {
    guard let record = session.state.key else {
      throw MigrationError(
        .usage, "\(session.catalog.label) has no key to rotate", hint: "check --database; `migrator run` encrypts it")
    }
    if record.id == newKey.id { try resume(record) } else { try begin(record) }
    try session.store.clearInterruptedScrub()
    for table in session.state.tables {
      for field in table.fields where !field.isUnderMainKey {
        session.warn(
          Finding(
            .keyNotRotated, table.name, field.column, "is under its library's own key, which stays as it is",
            remedy: "rotate that key in the library's way"))
      }
    }
    var tables = session.state.tables.filter { $0.fields.contains(where: \.isUnderMainKey) }
    let owned = session.options.keepsOwnerKeys ? [] : tables.filter(\.hasOwners)
    try rewrap()
    var isOwed = false
    for _ in 0...Run.sweeps where !tables.isEmpty {
      try sweep(tables)
      tables.removeAll { validated[$0.id]?.counts[.staleKey] ?? 0 == 0 || refused[$0.id] != nil }
      // The application may have made more keys since, and their values have to move too.
      isOwed = try rewrap() > 0 && !owned.isEmpty
      if isOwed { tables = (tables + owned).uniqued() }
    }
    return try finish(isOwed: isOwed)
  }

  /// One transaction changes the key, so that from its first batch on the database has a single key to ask for.
  private func begin(_ record: KeyRecord) throws {
    let oldKey = try session.dataKey()
    try requireEveryField(seeksStrays: true)
    if record.earlier.contains(where: { $0.id == newKey.id }) {
      session.warn(
        Finding(
          .keyReused, "the new key, \(newKey.id), has been this database's key before",
          remedy: "if it may have leaked, rotate again to one from `migrator keygen`"))
    }
    session.history?.notes.append("from the key \(oldKey.id)")
    try session.transaction { state in
      try session.walker.clear([.rotate, .validate])
      state.key = try record.replacing(oldKey, with: newKey)
      state.slots = try state.slots.map { try $0.resealed(from: oldKey, to: newKey) }
    }
    session.key = newKey
  }

  /// After a finished rotation, the old key is let in again, for what the application has sealed under it since.
  private func resume(_ record: KeyRecord) throws {
    guard !record.earlier.isEmpty else {
      throw MigrationError(
        .usage, "the new key, \(newKey.id), is this database's key already",
        hint: "`migrator keygen --out FILE` makes one")
    }
    if givenKey != nil, !record.earlier.contains(where: { $0.id == givenKey?.id }) { _ = try session.dataKey() }
    session.key = newKey
    _ = try session.dataKey()
    try requireEveryField(seeksStrays: false)
    // What was validated in an earlier command may have been overwritten since.
    if try session.walker.hasCheckpoints(of: .validate) {
      try session.transaction { _ in try session.walker.clear([.validate]) }
    }
    // A passphrase stands for the key that it opened before.
    guard let givenKey = try givenKey ?? record.earlier.last.flatMap({ try record.earlierKey($0.id, under: newKey) }),
      let old = record.earlier.firstIndex(where: { $0.id == givenKey.id }), record.earlier[old].retiredAt != nil
    else { return }
    try session.transaction { state in
      try session.walker.clear([.rotate, .validate])
      state.key?.earlier[old].retiredAt = nil
      state.key?.earlier[old].wrapped = try newKey.wrap(givenKey, context: EarlierKey.context)
    }
  }

  /// A field that has moved out of sight would stay under the old key, and be lost with it.
  private func requireEveryField(seeksStrays: Bool) throws {
    var blockers = try session.state.tables.flatMap { table in
      try table.fields.filter(\.isUnderMainKey).compactMap {
        try session.catalog.absence(of: $0, in: table)
          ?? (seeksStrays ? session.strayCiphertext(of: $0, in: table) : nil)
      }
    }
    blockers +=
      session.state.ownerKeys == nil
      ? [] : session.catalog.ownerKeyBlockers(for: session.state.tables, in: session.state)
    guard blockers.isEmpty else { throw MigrationError(blockers: blockers) }
  }

  /// Gives a new key to each owner whose key is under an earlier main key, since that and an old backup open it. The old
  /// one stays in their row, for the values that an application may yet seal under it. Returns how many there were.
  @discardableResult
  private func rewrap() throws -> Int {
    guard session.state.ownerKeys != nil else { return 0 }
    let source = try OwnerKeySource(main: session.keyring(), table: nil, access: nil, store: session.store)
    let keepsKeys = session.options.keepsOwnerKeys
    ownerKeys = try session.phase(.rotate) {
      try session.rewrapOwnerKeys { [newKey] row in
        guard row.mainKeyID != newKey.id, let key = try source.unwrap(row) else { return nil }
        return try source.wrap(keepsKeys ? key : key.successor(), for: row.ownerID)
      }
    }
    rewrapped += ownerKeys.counts[.rewrapped]
    return ownerKeys.counts[.rewrapped]
  }

  private func sweep(_ tables: [ProtectedTable]) throws {
    func layouts(for purpose: TableLayout.Purpose) throws -> [TableLayout] {
      try tables.map { table in
        try session.refresh(table.name)
        // With the main keys alone, what is under an owner's key is passed over, and a stray under an old one is moved.
        var table = table
        if purpose == .sealing && session.options.keepsOwnerKeys { table.ownerColumn = nil }
        return try session.layout(table.fields.filter(\.isUnderMainKey), of: table, for: purpose)
      }.filter { !$0.slots.isEmpty }
    }
    let main = try session.keyring()
    let leaving = leavingKeyIDs
    var (seals, mainSeals) = (0, 0)
    try session.phase(.rotate) {
      for layout in try layouts(for: .sealing) {
        let tally = try session.walk(layout, in: .rotate) { try Rotator(layout, keyring: $0, main: main) }
        seals += tally.counts[.rotated]
        if layout.owner == nil { mainSeals += tally.counts[.rotated] }
        refused[layout.table.id] = tally.counts[.rejected] > 0 ? tally : nil
      }
    }
    try session.phase(.validate) {
      for layout in try layouts(for: .reading) {
        var tally = try session.walk(layout, in: .validate) { try Validator(layout, keyring: $0, leavingKeys: leaving) }
        // Those are rows that have changed hands, which is a matter for `run`.
        for field in tally.fields.indices where layout.owner != nil && session.options.keepsOwnerKeys {
          tally.fields[field][.staleKey] = 0
        }
        validated[layout.table.id] = tally
      }
    }
    guard try session.walker.hasCheckpoints(of: .rotate) || session.walker.hasCheckpoints(of: .validate) || seals > 0
    else { return session.walker.forgetUnsaved() }
    try session.transaction { state in
      try session.walker.clear([.rotate, .validate])
      state.key?.seals += mainSeals
    }
    rotated += seals
  }

  private var leavingKeyIDs: [KeyID] { session.state.key?.earlier.filter { $0.retiredAt == nil }.map(\.id) ?? [] }

  private func finish(isOwed: Bool) throws -> Summary {
    var summary = Summary(.done, "")
    for tally in session.state.tables.flatMap({ [refused[$0.id], validated[$0.id]] }) + [ownerKeys] {
      if let tally { summary.add(tally) }
    }
    (summary.counts[.rotated], summary.counts[.rewrapped]) = (rotated, rewrapped)
    try session.warnOfUnheldKeys(summary.counts)
    let nested: [Outcome] = session.options.ignoresUnlisted ? [] : [.nestedCiphertext]
    let faults: [Outcome] = [.misplaced, .damaged, .foreign, .retiredKey, .rejected] + nested
    summary.problems.removeAll { !(faults + [.locked, .forgotten]).contains($0.kind) }
    if summary.counts.total(of: Outcome.pending) > 0 {
      session.warn(
        Finding(
          .plaintextRemains, "some values are not encrypted or indexed (\(summary.counts.listing(Outcome.pending)))",
          remedy: "`migrator run` with the new key brings them up to date"))
    }
    summary.message =
      "moved \(rotated.counting("value"))\(rewrapped > 0 ? " and \(rewrapped.counting("owner key"))" : "") to the key \(newKey.id)"
    // A damaged value may yet be mended, and would then need the old key.
    let hasMovedAll = !isOwed && summary.counts.total(of: [.staleKey, .damaged, .rejected] + nested) == 0
    let objection = hasMovedAll ? try takeCensus() : nil
    let isComplete = hasMovedAll && objection == nil
    if isComplete { try retireEarlierKeys() }
    if summary.counts.total(of: faults) > 0 {
      (summary.status, summary.hint) = (.failed, summary.counts.remedies(for: faults))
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
    if isComplete { try session.scrubAfterRotation(amending: &summary) }
    return summary
  }

  /// What keeps the earlier keys from being retired.
  private func takeCensus() throws -> String? {
    let leaving = leavingKeyIDs
    guard !leaving.isEmpty else { return nil }
    let held = session.state.key?.earlierKeys(under: newKey).filter { leaving.contains($0.id) } ?? []
    let census = try Census(of: Census.Keys(ids: leaving, held: held), in: session).take()
    for finding in census.found + census.unread { session.warn(finding) }
    return session.options.ignoresUnlisted ? nil : census.objection()
  }

  /// An application that derived its index key from the new key would find nothing, and let duplicates in.
  private var lookupAdvice: String {
    guard let id = session.state.key?.lookupKeyID,
      session.state.tables.flatMap(\.fields).contains(where: { $0.lookup != nil })
    else { return "" }
    return
      "keep the lookup key \(id) in the application, and derive none from the new key: `migrator keys export --lookup` prints it; then "
  }

  private func retireEarlierKeys() throws {
    try session.commit { state in
      for (index, old) in (state.key?.earlier ?? []).enumerated() where old.retiredAt == nil {
        state.key?.earlier[index].retiredAt = Date().timestamp
      }
      state.dropUnneededKeys()
    }
  }
}
