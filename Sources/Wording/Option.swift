/// A choice that advice can name, in plain words.
package struct Option: Equatable, Sendable {
  package let name: String
  package private(set) var value: String?

  private init(_ name: String) {
    self.name = name
  }

  /// With its value, as in `.table("users")`.
  package func callAsFunction(_ value: String) -> Option {
    var option = self
    option.value = value
    return option
  }

  package static let acceptMisplaced = Option("accept misplaced")
  package static let all = Option("all")
  package static let assumeNoSnapshot = Option("assume no snapshot")
  package static let assumePlaintext = Option("assume plaintext")
  package static let database = Option("database")
  package static let decrypt = Option("decrypt")
  package static let dryRun = Option("dry run")
  package static let forget = Option("forget")
  package static let forgetMissing = Option("forget missing")
  package static let ignoreUnlisted = Option("ignore unlisted")
  package static let includeOwnerless = Option("include ownerless")
  package static let keepExcluded = Option("keep excluded")
  package static let keepSchema = Option("keep schema")
  package static let keyCommand = Option("key command")
  package static let keyFile = Option("key file")
  package static let lookup = Option("lookup")
  package static let maxLag = Option("max lag")
  package static let maxLock = Option("max lock")
  package static let maxWait = Option("max wait")
  package static let migration = Option("migration")
  package static let newKeyFile = Option("new key file")
  package static let noScrub = Option("no scrub")
  package static let oldKeyFile = Option("old key file")
  package static let out = Option("out")
  package static let owner = Option("owner")
  package static let passphraseFile = Option("passphrase file")
  package static let policy = Option("policy")
  package static let prefer = Option("prefer")
  package static let purge = Option("purge")
  package static let restoreDamaged = Option("restore damaged")
  package static let scrub = Option("scrub")
  package static let snapshotDir = Option("snapshot dir")
  package static let strict = Option("strict")
  package static let table = Option("table")
  package static let yes = Option("yes")

  // What the environment may give in place of an option.
  package static let databaseVariable = Option("database variable")
  package static let keyVariable = Option("key variable")
  package static let passphraseVariable = Option("passphrase variable")
}
