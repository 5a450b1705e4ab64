import FieldCrypto

extension Session {
  /// Whether there is a key to be had without asking anyone.
  var hasKey: Bool { key != nil || (passphrase != nil && !state.slots.isEmpty) }

  /// Opens a slot with the operator's passphrase, and asks for one if none was given.
  func unlockWithPassphrase() throws -> EncryptionKey {
    let isWrapped = !state.slots.isEmpty
    if isWrapped && passphrase == nil { passphrase = try prompt() }
    if isWrapped, let passphrase { return try unlock(.passphrase, with: passphrase) }
    if isWrapped {
      throw MigrationError(
        .usage, "no passphrase was given for this database's key",
        hint: "use --passphrase-file, set MIGRATOR_PASSPHRASE, or run the command in a terminal")
    }
    let next =
      state.key.map { "this database's key has the id \($0.id)" }
      ?? (passphrase == nil ? "`migrator keygen --out FILE` makes one" : "`migrator keys init` sets the passphrase")
    throw MigrationError(
      .usage, "no key was given" + (passphrase == nil ? "" : ", and this database has no passphrase"),
      hint: "use --key-file or --key-command, or set MIGRATOR_KEY; \(next)")
  }

  /// Takes the data key from the first slot of that kind that `secret` opens.
  @discardableResult
  package func unlock(_ kind: KeySlot.Kind, with secret: Passphrase) throws -> EncryptionKey {
    var faults: [String] = []
    for slot in state.slots where slot.kind == kind || slot.kind == .unknown {
      try pacer.checkSignal()
      do {
        guard let opening = try slot.open(with: secret) else { continue }
        let opened = opening.key
        guard opened.id == state.key?.id ?? opened.id else {
          faults.append("the key slot \(slot.id) holds the key \(opened.id), which is not this database's")
          continue
        }
        guard try opening.isVouchedFor(among: state.key) else {
          faults.append("the key slot \(slot.id) was altered: its \(kind.noun) never vouched for the key \(opened.id)")
          continue
        }
        (key, openedSlot) = (opened, slot.id)
        renewedSlot = try opening.renewed().map { (slot, $0) }
        for finding in try state.damagedSlots() { warn(finding) }
        return opened
      } catch CryptoError.damagedWrappedKey {
        faults.append("the key slot \(slot.id) is damaged")
      } catch CryptoError.costOutOfBounds(let name, let bounds) {
        faults.append("the key slot \(slot.id) is damaged: \(CryptoError.costOutOfBounds(name, bounds))")
      }
    }
    guard faults.isEmpty else {
      throw MigrationError(
        .failed, "\(faults.joined(separator: "; ")); the \(kind.noun) opens no other",
        hint: "use another way in, which `migrator keys list` shows, or restore migrator's keys table from a backup")
    }
    let isOfKind = state.slots.contains { $0.kind == kind }
    throw MigrationError(
      .usage, isOfKind ? "wrong \(kind.noun)" : "this database has no \(kind.noun)",
      hint: kind == .passphrase
        ? "nothing was changed; `migrator keys recover` sets a new one from a recovery code"
        : "the code has no typo, so it is another database's, or its slot was removed")
  }
}

extension State {
  package func damagedSlots() throws -> [Finding] {
    try slots.filter { try !$0.isIntact() }.map {
      Finding(
        .keySlotDamaged, "the key slot \($0.id) is damaged",
        remedy: "add another with `migrator keys add`, then: migrator keys remove \($0.id)")
    }
  }
}
