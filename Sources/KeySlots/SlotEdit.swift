import FieldCrypto
import MigrationEngine
import StoreAPI
import Wording

/// What a command is about to do to the slots. Applying it twice is the same as once.
struct SlotEdit {
  var adding: [KeySlot] = []
  var removing: String?
  /// The secret of the recovery slot among those added.
  var code: RecoveryCode?
  var message: String
  var hint: Advice?

  func apply(to slots: inout [KeySlot], holding key: EncryptionKey) throws {
    slots.removeAll { slot in slot.id == removing || adding.contains { $0.id == slot.id } }
    slots += adding
    guard try slots.contains(where: { try $0.isAuthentic(under: key) }) else {
      throw MigrationError(
        .usage, "that would leave no sound way to the key", hint: "add another with `\(command: .keysAdd)` first")
    }
  }
}

extension KeyAdministration {
  /// The edit is prepared once. After a lost connection the same one is stored again, so that nobody is asked twice and
  /// the code that is shown is the one that was stored.
  func changeSlots(_ command: String, _ prepare: () throws -> SlotEdit) throws -> KeyChange {
    var prepared: SlotEdit?
    var stored: SlotEdit?
    var shortfalls: [Finding] = []
    do {
      _ = try runner.perform(command) {
        let edit = try prepared ?? prepare()
        prepared = edit
        let key = try vault.dataKey()
        let record = try ledger.state.key ?? vault.newKeyRecord()
        ledger.notes = [edit.message]
        try ledger.transaction { state in
          state.key = record
          try edit.apply(to: &state.slots, holding: key)
        }
        stored = edit
        if edit.removing != nil { shortfalls = scrubber.scrub(.keys) }
        return Summary(.done, edit.message)
      }
    } catch  where stored != nil {
      // Only the history's last word is missing. To call that a failure would hide which secret is now in force.
    }
    guard let stored else { throw MigrationError(.failed, "`\(command)` was stopped", hint: "repeat the command") }
    var change = KeyChange(
      message: stored.message, hint: stored.hint, keyID: try vault.dataKey().id,
      added: try stored.adding.map(SlotSummary.init),
      removed: stored.removing, recoveryCode: stored.code?.grouped, warnings: reporter.warnings)
    if let shortfall = shortfalls.first {
      change.status = .stopped
      change.message += "; but the database's files still hold the old slot"
      change.hint = shortfall.remedy
    }
    return change
  }

  /// What `plan` says about the state's own tables, for a command that may be the one to create them.
  func checkStateCanBeCreated() throws {
    guard try !tables.store.hasState() else { return }
    let catalog = tables.catalog
    try catalog.hazards.filter(\.isBlocker).map(catalog.finding).requireNone()
    reporter.warn(catalog.hazards.map(catalog.finding))
  }
}
