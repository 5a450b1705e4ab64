import MigrationEngine
import MigrationPolicy

// The flags of several commands. A command's own are in its file.
extension Flag {
  static let common: [Flag] = [.policy, .database, .keyFile, .keyCommand, .passphraseFile, .json]
  /// For every command that walks rows.
  static let pacing: [Flag] = [.batchSize, .maxBatches, .maxDuration, .maxRate, .maxLag, .maxWait]

  static let help = Flag("--help", help: "show help; also -h, or `migrator help COMMAND`")
  static let version = Flag("--version", help: "show the version")
  static let json = Flag("--json", help: "write only JSON to standard output")

  static let policy = Flag("--policy", "FILE", help: "the policy (default: \(Context.defaultPolicyPath))") {
    $0.policyPath = try $1.name()
  }
  static let database = Flag(
    "--database", "PATH|URL",
    help: "a SQLite file, a postgres:// URL or a dump (default: MIGRATOR_DATABASE, then the policy's)"
  ) { $0.database = try $1.location() }
  static let keyFile = Flag(
    "--key-file", "FILE", help: "the file that holds the key (default: the key in MIGRATOR_KEY)"
  ) {
    $0.keyPath = try $1.name()
  }
  static let keyCommand = Flag(
    "--key-command", "CMD", help: "a shell command that prints the key (default: MIGRATOR_KEY_COMMAND)"
  ) { $0.keyCommand = try $1.location() }
  static let passphraseFile = Flag(
    "--passphrase-file", "FILE", help: "the file that holds a passphrase (default: MIGRATOR_PASSPHRASE, then a prompt)"
  ) { $0.passphrasePath = try $1.name() }
  static let snapshotDirectory = Flag(
    "--snapshot-dir", "DIR", help: "the snapshots' folder (default: DATABASE.snapshots; Postgres: migrator-snapshots)"
  ) { $0.snapshotDirectory = try $1.name() }

  static let batchSize = Flag(
    "--batch-size", "ROWS", help: "rows in a batch (default: the policy's, or \(Policy.defaultBatchSize))"
  ) { $0.limits.batchSize = try $1.integer(in: Policy.batchSizes) }
  static let maxBatches = Flag("--max-batches", "N", help: "stop after this many batches") {
    $0.limits.maxBatches = Limits.Cap(try $1.integer(in: 1...FlagValue.largestCount), named: $1.flag)
  }
  static let maxDuration = Flag("--max-duration", "TIME", help: "stop after this long: 90, 90s, 15m or 2h") {
    $0.limits.maxDuration = Limits.Cap(try $1.seconds(allowsZero: false), named: $1.flag)
  }
  static let maxRate = Flag("--max-rate", "ROWS", help: "walk at most this many rows a second") {
    $0.limits.maxRate = try $1.rate()
  }
  static let maxLag = Flag("--max-lag", "TIME", help: "wait while a Postgres replica is further behind than this") {
    $0.limits.maxLag = try $1.seconds(allowsZero: true)
  }
  static let maxWait = Flag(
    "--max-wait", "TIME", help: "how long to try for a lock or a lost connection (default: \(Int(Limits().maxWait))s)"
  ) { $0.limits.maxWait = try $1.seconds(allowsZero: true) }
  static let jobs = Flag("--jobs", "N", help: "Postgres connections that share a table, 1 to 64 (default: 1)") {
    $0.limits.jobs = try $1.integer(in: 1...64)
  }

  static let maxLock = Flag(
    "--max-lock", "TIME", help: "how long one lock may keep others out of Postgres (default: \(Int(Limits().maxLock))s)"
  ) { $0.limits.maxLock = try $1.seconds(allowsZero: false) }
  static let scrub = Flag("--scrub", help: "scrub every table, however long that locks it") {
    $0.scrub = .unlimited
  }
  static let noScrub = Flag("--no-scrub", help: "leave old values in the database's files for now") {
    $0.scrub = .skipped
  }
  static let ignoreUnlisted = Flag(
    "--ignore-unlisted", help: "go on though other columns hold ciphertext under the key"
  ) {
    $0.ignoresUnlisted = true
  }

  static let owner = Flag("--owner", "ID", help: "only this owner, whose own passphrase or key will do") {
    $0.owner = try $1.name()
  }
  static let prefer = Flag(
    "--prefer", "SIDE", choices: Consent.Side.allCases.map(\.rawValue),
    help: "which wins where a twin differs: plaintext or ciphertext"
  ) {
    $0.consent.prefer = try $1.choice()
  }
  static let assumePlaintext = Flag("--assume-plaintext", help: "take damaged and foreign lookalikes for plaintext") {
    $0.consent.assumesPlaintext = true
  }

  static func yes(to action: String) -> Flag { Flag("--yes", help: action) { $0.isConfirmed = true } }
}
