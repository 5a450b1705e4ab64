import FieldCrypto
import MigrationEngine
import PolicyYAML
import StoreAPI
import Wording

// Which of the operator's secrets a command takes, and from where.
extension Context {
  private static let shortPassphrase = 12

  /// A flag comes before any variable, and after that a key before a passphrase.
  func credential() throws -> Credential {
    var credential = try passphraseCredential()
    credential.key = try key(fromVariables: arguments.passphrasePath == nil)
    return credential
  }

  func passphraseCredential() throws -> Credential {
    Credential(passphrase: try givenPassphrase()?.passphrase) { [stop] in
      try Self.typedPassphrase("Passphrase", until: stop)?.passphrase
    }
  }

  func key(fromVariables: Bool) throws -> EncryptionKey? {
    try (KeySource(arguments) ?? (fromVariables ? KeySource(environment) : nil))?.load(in: self)
  }

  /// For a command that needs no database, unless the key is wrapped in one.
  func requiredKey() throws -> EncryptionKey {
    let credential = try credential()
    if let key = credential.key { return key }
    guard try namesDatabase() else {
      throw MigrationError(
        .usage, "no key was given",
        hint: "use --key-file or set \(KeySource.variableName); a passphrase needs --database, which holds the key")
    }
    return try database(policy: .optional, credential: credential).open(for: .reading) { database in
      try database.runner.attempting(describesTables: false, database.vault.dataKey)
    }
  }

  /// With `isFirst` there is no old passphrase, so its sources may give the new one.
  func newPassphrase(isFirst: Bool = false) throws -> Passphrase {
    let text =
      try passphrase(in: "MIGRATOR_NEW_PASSPHRASE") ?? (isFirst ? givenPassphrase() : nil) ?? confirmedPassphrase()
    if text.characterCount < Self.shortPassphrase {
      console.warn(
        "the new passphrase has under \(Self.shortPassphrase) characters, and whoever has a dump can guess at leisure",
        hint: "`\(command: .keysPasswd)` changes it")
    }
    return text.passphrase
  }

  func recoveryCode() throws -> RecoveryCode {
    do {
      let line =
        try environment["MIGRATOR_RECOVERY_CODE"].map { Array($0.utf8) }
        ?? (StandardInput.isTerminal ? SecretPrompt.ask("Recovery code", until: stop) : nil) ?? StandardInput.line()
      return try RecoveryCode(parsing: String(decoding: line, as: UTF8.self))
    } catch let fault as RecoveryCode.Fault {
      throw MigrationError(
        .usage, "the recovery code has a typo: \(fault)", hint: "type it again; case, spaces and dashes do not matter")
    } catch var error as MigrationError {
      error.hint = "give the recovery code there on one line, or set MIGRATOR_RECOVERY_CODE"
      throw error
    }
  }

  /// A pipe's mode says nothing about who can read it.
  func warnIfOthersCanRead(_ path: String) {
    var status = stat()
    guard stat(path, &status) == 0, status.st_mode & S_IFMT == S_IFREG, status.st_mode & (S_IRGRP | S_IROTH) != 0
    else { return }
    console.show(
      .warning(Finding(.keyFilePermissions, "other users may be able to read \(path)", remedy: "chmod 600 \(path)")))
  }

  private func givenPassphrase() throws -> PassphraseText? {
    guard let path = arguments.passphrasePath else { return try passphrase(in: "MIGRATOR_PASSPHRASE") }
    let text = try PassphraseText(contentsOfFile: path)
    warnIfOthersCanRead(path)
    return text
  }

  private func passphrase(in variable: String) throws -> PassphraseText? {
    try environment[variable].map { try PassphraseText($0.utf8, from: variable) }
  }

  private func confirmedPassphrase() throws -> PassphraseText {
    guard let text = try Self.typedPassphrase("New passphrase", until: stop) else {
      throw MigrationError(
        .usage, "no new passphrase was given, and there is no terminal to ask on", hint: "set MIGRATOR_NEW_PASSPHRASE")
    }
    guard try Self.typedPassphrase("New passphrase, again", until: stop) == text else {
      throw MigrationError(.usage, "the two passphrases differ", hint: "nothing was changed; repeat the command")
    }
    return text
  }

  private static func typedPassphrase(_ question: String, until stop: StopRequest) throws -> PassphraseText? {
    try SecretPrompt.ask(question, until: stop).map { try PassphraseText($0, from: "the passphrase") }
  }
}
