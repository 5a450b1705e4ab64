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
    try rewrap()
    for _ in 0...Run.sweeps where !tables.isEmpty {
      try sweep(tables)
      tables.removeAll { validated[$0.id]?.counts[.staleKey] ?? 0 == 0 || refused[$0.id] != nil }
    }
    // The application may have made more since.
    try rewrap()
    return try finish()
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

  /// Owners' values stay as they are, since only their keys are under the main key.
  private func rewrap() throws {
    guard session.state.ownerKeys != nil else { return }
    let source = try OwnerKeySource(main: session.keyring(), table: nil, access: nil, store: session.store)
    ownerKeys = try session.phase(.rotate) {
      try session.rewrapOwnerKeys { [newKey] row in
        try row.mainKeyID == newKey.id ? nil : source.unwrap(row).map { try source.wrap($0, for: row.ownerID) }
      }
    }
    rewrapped += ownerKeys.counts[.rewrapped]
  }

  private func sweep(_ tables: [ProtectedTable]) throws {
    func layouts(for purpose: TableLayout.Purpose) throws -> [TableLayout] {
      try tables.map { table in
        try session.refresh(table.name)
        // With the main keys alone, what is under an owner's key is passed over, and a stray under an old one is moved.
        var table = table
        if purpose == .sealing { table.ownerColumn = nil }
        return try session.layout(table.fields.filter(\.isUnderMainKey), of: table, for: purpose)
      }.filter { !$0.slots.isEmpty }
    }
    var seals = 0
    try session.phase(.rotate) {
      for layout in try layouts(for: .sealing) {
        let tally = try session.walk(layout, in: .rotate) { try Rotator(layout, keyring: $0) }
        seals += tally.counts[.rotated]
        refused[layout.table.id] = tally.counts[.rejected] > 0 ? tally : nil
      }
    }
    try session.phase(.validate) {
      for layout in try layouts(for: .reading) {
        var tally = try session.validate(layout, mode: .resumable)
        // Those are rows that have changed hands, which is a matter for `run`.
        for field in tally.fields.indices where layout.owner != nil { tally.fields[field][.staleKey] = 0 }
        validated[layout.table.id] = tally
      }
    }
    guard try session.walker.hasCheckpoints(of: .rotate) || session.walker.hasCheckpoints(of: .validate) || seals > 0
    else { return session.walker.forgetUnsaved() }
    try session.transaction { state in
      try session.walker.clear([.rotate, .validate])
      state.key?.seals += seals
    }
    rotated += seals
  }

  private func finish() throws -> Summary {
    var summary = Summary(.done, "")
    for tally in session.state.tables.flatMap({ [refused[$0.id], validated[$0.id]] }) + [ownerKeys] {
      if let tally { summary.add(tally) }
    }
    (summary.counts[.rotated], summary.counts[.rewrapped]) = (rotated, rewrapped)
    try session.warnOfUnheldKeys(summary.counts)
    let faults: [Outcome] = [.misplaced, .damaged, .foreign, .retiredKey, .rejected]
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
    let isComplete = summary.counts.total(of: [.staleKey, .damaged, .rejected]) == 0
    if isComplete { try retireEarlierKeys() }
    if summary.counts.total(of: faults) > 0 {
      (summary.status, summary.hint) = (.failed, summary.counts.remedies(for: faults))
      summary.message +=
        "; found \(summary.counts.listing(faults))" + (isComplete ? "" : ", so the old key stays in use")
    } else if !isComplete {
      summary.status = .stopped
      summary.message = "stopped with work left: values under the old key keep arriving"
      summary.hint = "make the application seal under the new key, then repeat the same command"
    } else {
      summary.message +=
        "; \(summary.counts[.sealed].counting("value")) authenticated, and none is under an earlier key"
      summary.hint = "take the old key out of the application; keep it only for earlier backups, exports and files"
    }
    if isComplete { try session.scrubAfterRotation(amending: &summary) }
    return summary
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
