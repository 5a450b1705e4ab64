import KeySlots
import MigrationEngine
import MigratorSQLite
import OwnerKeys
import Wording

extension Context {
  func keysDatabase(with credential: Credential) throws -> NamedDatabase {
    try database(policy: .optional, credential: credential).showingEvents(on: console)
  }

  func administer(_ owner: String, with given: Credential? = nil, _ body: (OwnerAdministration) throws -> Summary)
    throws -> ExitStatus
  {
    let summary = try keysDatabase(with: given ?? credential()).open(for: .writing) {
      try body(OwnerAdministration(owner: owner, consent: arguments.keys.consent, in: $0))
    }
    try console.report(summary) {
      summary.status == .done
        ? [summary.message.sentence, summary.hint?.text(in: console.phrasing).sentence ?? ""] : []
    }
    console.explain(summary)
    return ExitStatus(summary.status)
  }

  func addRecoveryCode(of owner: String) throws -> ExitStatus {
    guard arguments.keys.addsRecoveryCode else {
      throw MigrationError(
        .usage, "an owner has one passphrase", hint: "add --recovery; `\(command: .keysPasswd)` changes the passphrase")
    }
    let (summary, code) = try keysDatabase(with: credential()).open(for: .writing) {
      try OwnerAdministration(owner: owner, consent: ErasureConsent(), in: $0).addRecoveryCode()
    }
    try console.report(["status": summary.status.rawValue, "message": summary.message, "recovery_code": code]) {
      code.map { ["The recovery code of owner \(owner), which is not shown again: \($0)"] } ?? []
    }
    console.explain(summary)
    return ExitStatus(summary.status)
  }

  func changeKeys(with credential: Credential, _ body: (KeyAdministration) throws -> KeyChange) throws
    -> ExitStatus
  {
    var database = try keysDatabase(with: credential)
    let (change, key) = try database.open(for: .writing) {
      (try body(KeyAdministration(kdf: arguments.keys.kdf, in: $0)), $0.vault.key)
    }
    do {
      try console.report(change) { change.lines(in: console.phrasing) }
    } catch {
      // The exit status tells what became of the database, unless a secret was lost with the output.
      guard let unseen = change.added.first(where: { $0.kind == .recovery }) else {
        console.warn(error.message, hint: nil)
        return .done
      }
      // A code that nobody has seen must not pass for a way in, or the last real one could be removed.
      database.setup.credential = Credential(key: key)
      let removal = try? database.open(for: .writing) { try KeyAdministration(in: $0).remove(slot: unseen.id) }
      throw MigrationError(
        .failed, "\(error.message); the key is stored and its passphrase works, but the recovery code was not shown",
        hint: (removal == nil ? "`\(command: .keysRemove) \(unseen.id)`, then " : "")
          + "`\(command: .keysAdd) --recovery` prints another")
    }
    return ExitStatus(change.status)
  }
}
