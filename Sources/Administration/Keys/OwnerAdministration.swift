import FieldCrypto
import MigrationEngine

/// The commands by which the operator gives up one owner's key: to the owner, or for good.
package struct OwnerAdministration {
  private static let backups = "earlier backups, replicas and archived logs still have the old wrap, until they expire"

  private let session: Session
  private let written: String
  private let consent: ErasureConsent

  package init(session: Session, owner: String, consent: ErasureConsent) {
    self.session = session
    self.consent = consent
    written = owner
  }

  /// Wraps the key under the owner's passphrase alone. If it is already, this changes that passphrase.
  package func handOver(kdf: PassphraseKDF.Name?, to ask: () throws -> Passphrase) throws -> Summary {
    var asked: Passphrase?
    func passphrase() throws -> Passphrase {
      let passphrase = try asked ?? ask()
      asked = passphrase
      return passphrase
    }
    return try session.perform("keys passwd") {
      guard let (row, id) = try ownRow() else { throw MigrationError(keyless: written) }
      // After an interruption, the scrub may be all that is left to do.
      if !(owesScrub && row.isUnderPassphrase && (try? row.unwrap(using: passphrase())) != nil) {
        if !row.isUnderPassphrase { try requireNoObstacle(toGivingUp: row) }
        let new = try WrappedOwnerKey(
          wrapping: session.storedKey(ofOwner: row.owner), owner: row.owner, under: passphrase(),
          by: kdf ?? PassphraseKDF.Name(rawValue: row.kekKDF) ?? .argon2id)
        session.history?.notes = ["wrapped the owner key \(id) under a passphrase"] + assumptions
        guard try session.rewrapOwnerKeys(of: row.owner, { $0 == row ? new : nil }).counts[.rewrapped] == 1 else {
          throw MigrationError(
            .failed, "the row of owner \(row.owner) in user_keys has changed, or refuses the new wrap",
            hint: "look at its constraints, then repeat the command")
        }
      }
      warnOfBlindIndexes()
      return try finish("the key of owner \(row.owner) is under their passphrase alone")
    }
  }

  package func forget(isConfirmed: Bool) throws -> Summary {
    guard isConfirmed else {
      throw MigrationError(
        .usage, "this destroys the key of owner \(written), and nobody can ever read their values again",
        hint: "add --yes")
    }
    var isDestroyed = false
    return try session.perform("keys forget") {
      _ = try session.dataKey()
      guard !isDestroyed, let (row, id) = try ownRow() else {
        guard session.state.ownerKeys?.erasing == written || isDestroyed else { throw MigrationError(keyless: written) }
        return try finish("owner \(written) has no key")
      }
      try requireNoObstacle(toGivingUp: row)
      session.history?.notes = ["destroyed the owner key \(id)"] + assumptions
      let mark = try Erasure.mark(of: row.ownerID, by: Erasure.ownerMarks(under: session.keyring()))
      try session.transaction { state in
        for erased in row.allKeyIDs { try session.store.put(Erasure(id: erased, ownerMark: mark)) }
        try session.ownerKeyTable()?.remove(.key(id))
        try session.clearIndexes(of: row, consent: consent, in: &state)
        state.ownerKeys?.owesScrub = true
        state.ownerKeys?.erasing = written
      }
      isDestroyed = true
      return try finish("destroyed the key of owner \(row.owner)")
    }
  }

  private var assumptions: [String] {
    consent.assumesNoSnapshot ? ["assumed that no snapshot out of reach holds the owner's values"] : []
  }

  private var owesScrub: Bool { session.state.ownerKeys?.owesScrub == true }

  private func ownRow() throws -> (WrappedOwnerKey, KeyID)? {
    let owner = try session.spelling(ofOwner: written, in: session.state.tables)
    guard let row = try session.ownerKeyTable()?.row(of: owner) else { return nil }
    guard let id = row.keyID else {
      throw MigrationError(
        .usage, "the row of owner \(owner) in user_keys is not in our scheme, so it is never changed",
        hint: "the application that wrote it has to")
    }
    return (row, id)
  }

  private func requireNoObstacle(toGivingUp row: WrappedOwnerKey) throws {
    let obstacles = try session.obstacles(toGivingUp: row, consent: consent)
    guard obstacles.isEmpty else { throw MigrationError(blockers: obstacles) }
  }

  private func warnOfBlindIndexes() {
    for table in session.state.tables where table.hasOwners {
      for field in table.fields where field.lookup != nil {
        session.warn(
          Finding(
            .plaintextRemains, table.name, field.column,
            "has a blind index, against which the operator can test guesses",
            remedy: "keep what must be secret from the operator in fields with no `lookup`"))
      }
    }
  }

  private func finish(_ message: String) throws -> Summary {
    var summary = Summary(.done, message, hint: Self.backups)
    if consent.assumesNoSnapshot { try session.writeOffLostSnapshots() }
    try session.scrubAfterGivingUpKey(amending: &summary)
    session.warnOfRemainingPlaintext()
    return summary
  }
}
