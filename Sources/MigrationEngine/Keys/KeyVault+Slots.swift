import FieldCrypto
import StoreAPI
import Wording

extension KeyVault {
  private var state: State { ledger.state }

  /// Opens a slot with the operator's passphrase, and asks for one if none was given.
  func unlockWithPassphrase() throws -> EncryptionKey {
    guard state.slots.isEmpty else {
      if let passphrase = try askForPassphrase() { return try unlock(.passphrase, with: passphrase) }
      throw MigrationError(
        .usage, "no passphrase was given for this database's key",
        hint: Advice(
          forOperator:
            "use \(option: .passphraseFile), set \(option: .passphraseVariable), or run the command in a terminal",
          forProgrammer: "give it as the credential"), reason: .missingCredential)
    }
    let way = Advice(
      forOperator: "use \(option: .keyFile) or \(option: .keyCommand), or set \(option: .keyVariable)",
      forProgrammer: "give a key as the credential"
    )
    let next: Advice =
      if let record = state.key {
        "this database's key has the id \(record.id)"
      } else if passphrase == nil {
        "`\(command: .keygen, .out("FILE"))` makes one"
      } else {
        "`\(command: .keysInit)` sets the passphrase"
      }
    throw MigrationError(
      .usage, "no key was given" + (passphrase == nil ? "" : ", and this database has no passphrase"),
      hint: "\(way); \(next)", reason: .missingCredential)
  }

  /// Takes the data key from the first slot of that kind that `secret` opens.
  @discardableResult
  package func unlock(_ kind: KeySlot.Kind, with secret: Passphrase) throws -> EncryptionKey {
    var faults: [String] = []
    for slot in state.slots where slot.kind == kind || slot.kind == .unknown {
      try reporter.checkSignal()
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
        key = opened
        openedSlot = slot.id
        ledger.renewedSlot = try opening.renewed().map { (slot, $0) }
        reporter.warn(try state.damagedSlots())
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
        hint: "use another way in, which `\(command: .keysList)` shows, or restore migrator's keys table from a backup")
    }
    let isOfKind = state.slots.contains { $0.kind == kind }
    throw MigrationError(
      .usage, isOfKind ? "wrong \(kind.noun)" : "this database has no \(kind.noun)",
      hint: kind == .passphrase
        ? "nothing was changed; `\(command: .keysRecover)` sets a new one from a recovery code"
        : "the code has no typo, so it is another database's, or its slot was removed", reason: .wrongPassphrase)
  }
}

extension State {
  package func damagedSlots() throws -> [Finding] {
    try slots.filter { try !$0.isIntact() }.map {
      Finding(
        .keySlotDamaged, "the key slot \($0.id) is damaged",
        remedy: "add another with `\(command: .keysAdd)`, then: \(command: .keysRemove) \($0.id)")
    }
  }
}
