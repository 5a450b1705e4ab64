import FieldCrypto
import MigrationEngine
import Wording

/// The commands that change the ways to a database's key. None touches a row.
///
/// A new passphrase comes from a closure, so that nobody is asked for one before the command is known to be allowed.
package struct KeyAdministration {
  /// A wrong passphrase is tried on every slot, slowly.
  private static let slotLimit = 16

  let runner: Runner
  let ledger: Ledger
  let vault: KeyVault
  let tables: Tables
  let reporter: Reporter
  let scrubber: Scrubber
  private let kdf: PassphraseKDF.Name?
  private var slots: [KeySlot] { ledger.state.slots }

  /// Without a `kdf`, a new slot has that of the others, so that a choice made for compliance lasts.
  package init(kdf: PassphraseKDF.Name? = nil, in database: OpenDatabase) {
    runner = database.runner
    ledger = database.ledger
    vault = database.vault
    tables = database.tables
    reporter = database.reporter
    scrubber = database.scrubber
    self.kdf = kdf
  }

  /// Wraps the key that was given. It makes one only if none was given and the database has none.
  package func initialize(label: String?, passphrase: () throws -> Passphrase) throws -> KeyChange {
    try changeSlots("keys init") {
      guard slots.isEmpty else {
        throw MigrationError(
          .usage, "\(tables.catalog.label) already has wrapped keys",
          hint: "`\(command: .keysList)` shows them; `\(command: .keysAdd)` adds a passphrase or a recovery code")
      }
      try checkStateCanBeCreated()
      let key = try keyToWrap()
      let origin = vault.key == nil ? "made the key \(key.id) and wrapped it" : "wrapped the given key, \(key.id),"
      vault.key = key
      let code = try RecoveryCode()
      return SlotEdit(
        adding: [try slot(.passphrase, passphrase(), label: label), try slot(.recovery, code.passphrase)], code: code,
        message: "\(origin) under a passphrase and a recovery code",
        hint: "give other commands the passphrase; `\(command: .keysExport)` prints the key for the application")
    }
  }

  package func addPassphrase(label: String?, _ passphrase: () throws -> Passphrase) throws -> KeyChange {
    try add(.passphrase, label: label) { (try unused(passphrase()), nil) }
  }

  package func addRecoveryCode(label: String?) throws -> KeyChange {
    try add(.recovery, label: label) {
      let code = try RecoveryCode()
      return (code.passphrase, code)
    }
  }

  package func remove(slot id: String, isConfirmed: Bool = false) throws -> KeyChange {
    try changeSlots("keys remove") {
      try requireSlots()
      guard let slot = slots.first(where: { $0.id.lowercased() == id.lowercased() }) else {
        // What was typed is not repeated: it may be a passphrase, put in the wrong place.
        throw MigrationError(.usage, "there is no such slot", hint: "`\(command: .keysList)` shows the ids")
      }
      _ = try vault.dataKey()
      // Nothing shows that anyone has a recovery code: the command that made it may have died before printing it.
      guard
        isConfirmed || vault.openedSlot != slot.id || slots.count(where: { $0.kind == .passphrase }) > 1
          || slots.count == 1
      else {
        throw MigrationError(
          .usage, "that is the last passphrase, which leaves only recovery codes",
          hint: "try yours with `\(command: .keysRecover)` first, then add \(option: .yes)")
      }
      return SlotEdit(removing: slot.id, message: "removed the slot \(slot.id)", hint: Self.afterRevocation)
    }
  }

  /// Replaces the slot that the given passphrase opens.
  package func changePassphrase(to passphrase: () throws -> Passphrase) throws -> KeyChange {
    try changeSlots("keys passwd") {
      try requireSlots()
      _ = try vault.dataKey()
      guard let old = slots.first(where: { $0.id == vault.openedSlot }) else {
        throw MigrationError(.usage, "a key does not tell which passphrase to change", hint: "give the passphrase")
      }
      return try replacement(of: old, with: passphrase())
    }
  }

  /// Replaces the only passphrase. Among several, nothing tells which was forgotten, so the new one joins them.
  package func recover(with code: () throws -> RecoveryCode, setting passphrase: () throws -> Passphrase) throws
    -> KeyChange
  {
    try changeSlots("keys recover") {
      try requireSlots()
      try vault.unlock(.recovery, with: code().passphrase)
      let others = slots.filter { $0.kind == .passphrase }
      if others.count == 1 { return try replacement(of: others[0], with: passphrase()) }
      let slot = try slot(.passphrase, unused(passphrase()))
      return SlotEdit(
        adding: [slot], message: "added the passphrase as the slot \(slot.id)",
        hint: others.isEmpty
          ? nil : "find the forgotten one with `\(command: .keysList)`, and `\(command: .keysRemove)` it")
    }
  }

  private static let afterRevocation: Advice =
    "earlier backups still open with the old secret; if it has leaked, `\(command: .rotate)` changes the key"

  private func add(_ kind: KeySlot.Kind, label: String?, _ secret: () throws -> (Passphrase, RecoveryCode?)) throws
    -> KeyChange
  {
    try changeSlots("keys add") {
      try requireSlots()
      guard slots.count < Self.slotLimit else {
        throw MigrationError(
          .usage, "a database has at most \(Self.slotLimit) slots", hint: "`\(command: .keysRemove)` one first")
      }
      _ = try vault.dataKey()
      let (passphrase, code) = try secret()
      let slot = try slot(kind, passphrase, label: label)
      return SlotEdit(
        adding: [slot], code: code, message: "added the \(kind.noun) as the slot \(slot.id)",
        hint: slots.contains { $0.kind == kind } ? "earlier ones stay valid until `\(command: .keysRemove)`" : nil)
    }
  }

  private func replacement(of old: KeySlot, with passphrase: Passphrase) throws -> SlotEdit {
    SlotEdit(
      adding: [try slot(.passphrase, unused(passphrase, besides: old), label: old.label, replacing: old)],
      removing: old.id, message: "changed the passphrase of the slot \(old.id)", hint: Self.afterRevocation)
  }

  private func slot(_ kind: KeySlot.Kind, _ secret: Passphrase, label: String? = nil, replacing old: KeySlot? = nil)
    throws -> KeySlot
  {
    let name = kdf ?? old?.kdf?.name ?? slots.compactMap(\.kdf?.name).last ?? .usual
    return try KeySlot(kind, id: old?.id, label: label, secret: secret, kdf: name, holding: vault.dataKey())
  }

  /// A passphrase in two slots would still open one after it was changed or removed in the other.
  private func unused(_ passphrase: Passphrase, besides replaced: KeySlot? = nil) throws -> Passphrase {
    let others = slots.filter { $0.kind == .passphrase && $0.id != replaced?.id }
    guard let twin = others.first(where: { (try? $0.open(with: passphrase)) != nil }) else { return passphrase }
    throw MigrationError(.usage, "the new passphrase already opens the slot \(twin.id)", hint: "choose another")
  }

  private func keyToWrap() throws -> EncryptionKey {
    if vault.key != nil { return try vault.dataKey() }
    guard let recorded = ledger.state.key else { return try EncryptionKey.generate() }
    throw MigrationError(
      .usage, "\(tables.catalog.label) is encrypted under the key \(recorded.id), which was not given",
      hint:
        "give it with \(option: .keyFile), \(option: .keyCommand) or \(option: .keyVariable), and it will be wrapped")
  }

  private func requireSlots() throws {
    guard slots.isEmpty else { return }
    throw MigrationError(
      .usage, "\(tables.catalog.label) has no wrapped keys",
      hint: "check \(option: .database); `\(command: .keysInit)` makes them")
  }
}
