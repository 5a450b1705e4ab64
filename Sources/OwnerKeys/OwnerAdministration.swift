import FieldCrypto
import MigrationEngine
import StoreAPI
import Wording

/// The commands by which the operator gives up one owner's key: to the owner, or for good.
package struct OwnerAdministration {
  private static let backups: Advice =
    "earlier backups, replicas and archived logs still have the old wrap, until they expire"

  private let runner: Runner
  private let ledger: Ledger
  private let vault: KeyVault
  private let reporter: Reporter
  private let snapshots: Snapshots
  private let scrubber: Scrubber
  private let owners: KeyPerOwner
  private let ownRows: OwnRows
  private let written: String
  private let consent: ErasureConsent

  package init(owner: String, consent: ErasureConsent, in database: OpenDatabase) {
    runner = database.runner
    ledger = database.ledger
    vault = database.vault
    reporter = database.reporter
    snapshots = database.snapshots
    scrubber = database.scrubber
    owners = KeyPerOwner(in: database)
    ownRows = OwnRows(of: owner, in: database)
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
    return try perform("keys passwd") {
      guard let (row, id) = try ownRow() else { throw MigrationError(keyless: written) }
      // After an interruption, the scrub may be all that is left to do.
      if !(needsScrub && row.isUnderPassphrase && (try? row.unwrap(using: passphrase())) != nil) {
        if !row.isUnderPassphrase { try requireNoObstacle(toGivingUp: row) }
        let new = try WrappedOwnerKey(
          wrapping: owners.storedKey(ofOwner: row.owner), owner: row.owner, under: passphrase(),
          by: kdf ?? PassphraseKDF.Name(rawValue: row.kekKDF) ?? .usual
        ).keepingRecoveryCode(of: row)
        ledger.notes = ["wrapped the owner key \(id) under a passphrase"] + assumptions
        try replace(row, with: new)
      }
      warnOfBlindIndexes()
      return try finish("the key of owner \(row.owner) is under their passphrase alone")
    }
  }

  /// Only for a key that its owner holds: a rotation replaces any other.
  package func addRecoveryCode() throws -> (summary: Summary, code: String?) {
    var code: String?
    let summary = try perform("keys add") {
      guard let (row, id) = try ownRow(), row.isUnderPassphrase else {
        throw MigrationError(
          .usage, "owner \(written) does not hold their key",
          hint: "`\(command: .keysPasswd, .owner("ID"))` hands it over")
      }
      let added = try row.addingRecoveryCode(for: owners.storedKey(ofOwner: row.owner))
      ledger.notes = ["gave the owner key \(id) a recovery code"]
      try replace(row, with: added.row)
      code = added.code
      return try finish("owner \(row.owner) has a new recovery code, and no other")
    }
    return (summary, code)
  }

  package func recover(with code: RecoveryCode, kdf: PassphraseKDF.Name?, setting ask: () throws -> Passphrase) throws
    -> Summary
  {
    vault.key = try attempting {
      guard let (row, _) = try ownRow() else { throw MigrationError(keyless: written) }
      guard let key = try? row.unwrap(using: code) else {
        throw MigrationError(
          .usage, "that recovery code does not open the key of owner \(row.owner)", hint: "nothing was changed",
          reason: .wrongPassphrase)
      }
      return key
    }
    return try handOver(kdf: kdf, to: ask)
  }

  /// An end user's role can reach its own row of `user_keys`, but not the state.
  private func perform(_ command: String, _ body: () throws -> Summary) throws -> Summary {
    try ownRows.areUnrecorded() ? ownRows.reading(body) : runner.perform(command, body)
  }

  private func attempting<Result>(_ body: () throws -> Result) throws -> Result {
    try ownRows.areUnrecorded() ? body() : runner.attempting(body)
  }

  private func replace(_ row: WrappedOwnerKey, with new: WrappedOwnerKey) throws {
    guard try owners.rewrap(of: row.owner, { $0 == row ? new : nil }).counts[.rewrapped] == 1 else {
      throw MigrationError(
        .failed, "the row of owner \(row.owner) in user_keys has changed, or refuses the new wrap",
        hint: "look at its constraints, then repeat the command")
    }
  }

  package func forget() throws -> Summary {
    var isDestroyed = false
    return try runner.perform("keys forget") {
      _ = try vault.dataKey()
      guard !isDestroyed, let (row, id) = try ownRow() else {
        guard ledger.state.ownerKeys?.erasing == written || isDestroyed else { throw MigrationError(keyless: written) }
        return try finish("owner \(written) has no key")
      }
      try requireNoObstacle(toGivingUp: row)
      ledger.notes = ["destroyed the owner key \(id)"] + assumptions
      let mark = try Erasure.mark(of: row.ownerID, by: Erasure.ownerMarks(under: vault.keyring()))
      try ledger.transaction { state in
        for erased in row.allKeyIDs { try ledger.add(Erasure(id: erased, ownerMark: mark)) }
        try owners.keyTable()?.remove(.key(id))
        try owners.clearIndexes(of: row, consent: consent, in: &state)
        state.ownerKeys?.needsScrub = true
        state.ownerKeys?.erasing = written
      }
      isDestroyed = true
      return try finish("destroyed the key of owner \(row.owner)")
    }
  }

  private var assumptions: [String] {
    consent.assumesNoSnapshot ? ["assumed that no snapshot out of reach holds the owner's values"] : []
  }

  private var needsScrub: Bool { ledger.state.ownerKeys?.needsScrub == true }

  private func ownRow() throws -> (WrappedOwnerKey, KeyID)? {
    let records = try ownRows.areUnrecorded() ? ownRows.plannedTables() : ledger.state.tables
    let owner = try owners.spelling(ofOwner: written, in: records)
    guard let row = try owners.keyTable()?.row(of: owner) else { return nil }
    guard let id = row.keyID else {
      throw MigrationError(
        .usage, "the row of owner \(owner) in user_keys is not in our scheme, so it is never changed",
        hint: "the application that wrote it has to")
    }
    return (row, id)
  }

  private func requireNoObstacle(toGivingUp row: WrappedOwnerKey) throws {
    let held = OwnerSnapshots(of: row.owner, among: snapshots, state: ledger.state)
    let outOfReach = consent.assumesNoSnapshot ? [] : try held.lost + held.unrecorded()
    try (held.kept + outOfReach + owners.obstacles(toGivingUp: row, consent: consent)).requireNone()
  }

  private func warnOfBlindIndexes() {
    for table in ledger.state.tables where table.hasOwners {
      for field in table.fields where field.lookup != nil {
        reporter.warn(
          Finding(
            .plaintextRemains, table.name, field.column,
            "has a blind index, against which the operator can test guesses",
            remedy: "keep what must be secret from the operator in fields with no `lookup`"))
      }
    }
  }

  private func finish(_ message: String) throws -> Summary {
    var summary = Summary(.done, message, hint: Self.backups)
    if try ownRows.areUnrecorded() {
      reporter.warn(
        Finding(
          .plaintextRemains, "the old wrap remains in the database's files, which this role cannot scrub",
          remedy: "have the operator run VACUUM FULL user_keys"))
      return summary
    }
    if consent.assumesNoSnapshot { try writeOffLostSnapshots() }
    // The owners' old plaintext goes from the database's files, if some may be left, and then the old wraps.
    if ledger.state.tables.contains(where: { $0.hasOwners && $0.progress.needsScrub }) {
      try scrubber.scrub(.limited, amending: &summary)
    } else {
      try scrubber.scrubOwnerKeys(amending: &summary)
    }
    scrubber.warnOfRemainingPlaintext()
    return summary
  }

  /// Records the operator's word that the snapshots which could not be found are gone, so that it is asked for once.
  private func writeOffLostSnapshots() throws {
    try ledger.commit { state in
      for migration in OwnerSnapshots(of: written, among: snapshots, state: state).migrations {
        state.update(migration: migration.id) {
          $0.snapshot.wasNotFound = nil
          $0.snapshot.leftovers = nil
        }
      }
    }
  }
}
