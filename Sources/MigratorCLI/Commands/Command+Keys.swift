import FieldCrypto
import KeySlots
import MigrationEngine
import MigrationPolicy
import OwnerKeys
import Wording

extension Command {
  static let keys = [keysInit, keysAdd, keysList, keysRemove, keysPasswd, keysRecover, keysExport, keysForget]

  private static let keysInit = Command(
    name: "keys init", summary: "keep the key in the database, under a passphrase",
    details: """
      Wraps a key under a passphrase and under a recovery code, which it prints once. A key that is given is the one
      wrapped; otherwise it makes one. The passphrase comes from MIGRATOR_NEW_PASSPHRASE, --passphrase-file,
      MIGRATOR_PASSPHRASE or a prompt.

      A passphrase is one line of UTF-8, up to 1,024 bytes, in which spaces and case count. One under 12 characters gets
      a warning, and one that another slot has is refused. Choose --kdf pbkdf2 where only FIPS algorithms are allowed.
      """,
    flags: [.kdf, .label, .maxWait] + Flag.common,
    action: { context in
      try context.changeKeys(with: Credential(key: context.key(fromVariables: true))) {
        try $0.initialize(label: context.arguments.keys.label) { try context.newPassphrase(isFirst: true) }
      }
    })

  private static let keysAdd = Command(
    name: "keys add", summary: "add a passphrase or a recovery code",
    details: """
      Adds a way to the key. A new passphrase comes from MIGRATOR_NEW_PASSPHRASE or a prompt. With --recovery and
      --owner, it prints that owner's one recovery code, which replaces any earlier one.
      """,
    flags: [
      Flag("--recovery", help: "print a new recovery code instead") { $0.keys.addsRecoveryCode = true }, .owner, .kdf,
      .label, .maxWait, .maxLock,
    ] + Flag.common,
    action: { context in
      let given = context.arguments.keys
      if let owner = context.arguments.owner { return try context.addRecoveryCode(of: owner) }
      return try context.changeKeys(with: context.credential()) {
        if given.addsRecoveryCode { return try $0.addRecoveryCode(label: given.label) }
        return try $0.addPassphrase(label: given.label) { try context.newPassphrase() }
      }
    })

  private static let keysList = Command(
    name: "keys list", summary: "show the passphrases' and recovery codes' slots",
    details: "Shows each slot's id, kind and label, and whether it is damaged. It writes nothing and needs no key.",
    flags: Flag.common,
    action: { context in
      let listing = try context.database(policy: .optional, loadsKey: false).open(for: .reading) {
        try KeyAdministration(in: $0).listKeys()
      }
      try context.console.report(listing) { listing.lines(in: context.console.phrasing) }
      return .done
    })

  private static let keysRemove = Command(
    name: "keys remove", operands: ["SLOT"], summary: "remove a passphrase or a recovery code",
    details: """
      Removes the slot with that id, unless it is the last. It needs the key or any of the passphrases.

      Like `keys passwd` and `keys recover`, it scrubs the old slot from the database's files. If an older transaction
      is in the way for two seconds, the change holds and a warning gives the SQL to run later.
      """,
    flags: [.yes(to: "allow it for the last passphrase"), .maxWait, .maxLock] + Flag.common,
    action: { context in
      try context.changeKeys(with: context.credential()) {
        try $0.remove(slot: context.arguments.operands[0], isConfirmed: context.arguments.isConfirmed)
      }
    })

  private static let keysPasswd = Command(
    name: "keys passwd", summary: "change a passphrase",
    details: """
      Replaces the slot that the passphrase opens. The new one comes from MIGRATOR_NEW_PASSPHRASE or a prompt. The key
      stays the same, so no row changes. With --owner, it wraps that owner's key under the new passphrase alone, and
      from then on the main key does not open their rows. That has the same blockers as `keys forget`. Given the owner's
      passphrase, it changes that one.
      """,
    flags: [.owner, .kdf, .snapshotDirectory, .maxWait, .maxLock] + Flag.consents + Flag.common,
    action: { context in
      if let owner = context.arguments.owner {
        return try context.administer(owner) {
          try $0.handOver(kdf: context.arguments.keys.kdf) { try context.newPassphrase() }
        }
      }
      return try context.changeKeys(with: context.passphraseCredential()) {
        try $0.changePassphrase { try context.newPassphrase() }
      }
    })

  private static let keysForget = Command(
    name: "keys forget", summary: "destroy one owner's key, for ever",
    details: """
      Deletes the key of --owner and scrubs user_keys. The owner's rows stay, and nobody can read them.

      It reads every row that has an owner, and is blocked by a snapshot of those tables, by plaintext of this owner's,
      by a row that has changed hands, by a policy that is yet to be run,
      by a copy of the owner's row of user_keys, and by a value under the key in a row with no owner. Snapshots are sought in
      --snapshot-dir, in the folders that the state names, and in any `*.snapshots` beside a SQLite file.

      It also empties the owner's blind indexes, and does any scrub that their tables owe. On SQLite that rewrites the
      whole file.
      """,
    flags: [.owner, .yes(to: "confirm it; required"), .snapshotDirectory, .maxWait, .maxLock] + Flag.consents
      + Flag.common,
    action: { context in
      guard let owner = context.arguments.owner else {
        throw MigrationError(.usage, "`keys forget` needs --owner", hint: "write --owner ID")
      }
      return try context.administer(owner) { administration in
        guard context.arguments.isConfirmed else {
          throw MigrationError(
            .usage, "this destroys the key of owner \(owner), and nobody can ever read their values again",
            hint: "add --yes")
        }
        return try administration.forget()
      }
    })

  private static let keysRecover = Command(
    name: "keys recover", summary: "set a passphrase from a recovery code",
    details: """
      Reads a recovery code from MIGRATOR_RECOVERY_CODE, standard input or a prompt, and a new passphrase from
      MIGRATOR_NEW_PASSPHRASE or a prompt. That replaces the only passphrase, or joins several. The code stays valid.
      """,
    flags: [.owner, .kdf, .maxWait, .maxLock, .policy, .database, .json],
    action: { context in
      if let owner = context.arguments.owner {
        return try context.administer(owner, with: Credential()) {
          try $0.recover(with: context.recoveryCode(), kdf: context.arguments.keys.kdf) { try context.newPassphrase() }
        }
      }
      return try context.changeKeys(with: Credential()) {
        try $0.recover(with: context.recoveryCode) { try context.newPassphrase() }
      }
    })

  private static let keysExport = Command(
    name: "keys export", summary: "print the key, for an application",
    details: "Prints the data key as base64, and nothing else. The history notes it.",
    flags: [.lookup, .earlier, .owner, .tier, .tink, .nextKeyFile] + Flag.common,
    conflicts: [(.lookup, .owner), (.earlier, .lookup), (.earlier, .owner), (.tier, .lookup), (.tier, .owner)]
      + [.lookup, .earlier, .owner].map { (.tink, $0) },
    action: { context in
      if context.arguments.keys.isTink || context.arguments.newKeyPath != nil { return try context.exportTinkKeyset() }
      let given = context.arguments.keys
      let key = try context.keysDatabase(with: context.credential()).open(for: .reading) { database in
        let keys = KeyAdministration(in: database)
        let stored =
          try context.arguments.owner.map { owner in
            try OwnRows(of: owner, in: database).reading { try KeyPerOwner(in: database).storedKey(ofOwner: owner) }
          } ?? given.earlier.map(keys.exportKey) ?? keys.exportKey(for: given.exported)
        let key = try given.tier?.key(under: stored) ?? stored
        database.ledger.remark(on: "keys export", "printed the key \(key.id)")
        return key
      }
      let text = key.withBase64 { String(decoding: $0, as: UTF8.self) }
      try context.console.report(["key_id": key.id.description, "key": text]) { [text] }
      return .done
    })
}

/// The flags of the `keys` commands.
struct KeysArguments {
  var kdf: PassphraseKDF.Name?
  var label: String?
  var addsRecoveryCode = false
  var earlier: KeyID?
  var exported = KeyPurpose.values
  var isTink = false
  var tier: KeyTier?
  var consent = ErasureConsent()
}

extension Flag {
  private static let longestLabel = 80

  fileprivate static let consents = [
    Flag("--assume-no-snapshot", help: "vouch that no lost or foreign snapshot has the owner's values") {
      $0.keys.consent.assumesNoSnapshot = true
    },
    Flag("--keep-excluded", help: "accept the owner's plaintext that the policy leaves out") {
      $0.keys.consent.keepsExcluded = true
    },
    Flag("--include-ownerless", help: "give up the key's values in rows with no owner too") {
      $0.keys.consent.includesOwnerless = true
    },
  ]
  fileprivate static let lookup = Flag("--lookup", help: "print the key of the blind indexes instead") {
    $0.keys.exported = .lookup
  }
  fileprivate static let tier = Flag(
    "--tier", "TIER", choices: KeyTier.all.map(\.description),
    help: "print the key of that tier instead: high or medium"
  ) {
    $0.keys.tier = KeyTier(named: (try $1.choice() as Sensitivity.Threshold).rawValue)
  }
  fileprivate static let earlier = Flag("--earlier", "KEY-ID", help: "print a key that a rotation has replaced instead")
  {
    guard let id = KeyID(hex: $1.text) else {
      throw MigrationError(.usage, "--earlier takes a key's id", hint: "`\(command: .status)` lists them")
    }
    $0.keys.earlier = id
  }
  fileprivate static let kdf = Flag(
    "--kdf", "NAME", choices: ["argon2id", "pbkdf2"], help: "argon2id or pbkdf2 (default: as the others, or argon2id)"
  ) {
    $0.keys.kdf = $1.text == "pbkdf2" ? .pbkdf2 : try $1.choice() as PassphraseKDF.Name
  }
  fileprivate static let label = Flag("--label", "TEXT", help: "says whose the slot is; it is stored in the clear") {
    guard $1.text.count <= longestLabel, $1.text.printable == $1.text else {
      throw MigrationError(.usage, "--label takes one line of up to \(longestLabel) characters")
    }
    $0.keys.label = $1.text
  }
}
