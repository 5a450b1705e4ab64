import MigrationEngine
import Wording

extension Command {
  static let rotate = Command(
    name: "rotate", summary: "move every value to a new key; resumes by itself",
    details: """
      Makes the new key the database's, seals every value again under it in batches, and validates. No plaintext goes to
      the database. Give the application both keys first. From the first batch on, other commands need the new key.

      It exits 4 while values under the old key keep arriving. One that arrives later is a `retired_key` fault, and the
      same command moves it. A `cryptokit` value names no key and may then show as damaged, so repeat `rotate` before
      you restore it. After a stop only the final validation starts over, since it decides whether the old key can go.

      Plaintext is left with a warning. A misplaced value is moved and a foreign one left, with exit status 1. A damaged
      value or `nested_ciphertext` also keeps the old key from being retired, since mending it would need that key. A
      recorded column that is gone is a blocker, since its values might be elsewhere.
      """,
    flags: [.newKeyFile, .keepOwnerKeys, .ignoreUnlisted, .scrub, .noScrub, .maxLock, .snapshotDirectory, .jobs]
      + Flag.pacing + Flag.common,
    conflicts: [(.scrub, .noScrub)],
    streamsEvents: { _ in true },
    action: { context in
      guard let path = context.arguments.newKeyPath else {
        throw MigrationError(
          .usage, "rotate needs --new-key-file", hint: "`\(command: .keygen) --out FILE` makes a key; back it up first")
      }
      var options = context.arguments.rotation
      options.scrub = context.arguments.scrub
      options.ignoresUnlisted = context.arguments.ignoresUnlisted
      let database = try context.watchedDatabase(policy: .optional)
      let newKey = try KeySource.file(path).load(in: context)
      return context.console.finish(
        try database.open(for: .writing) { try Rotation(to: newKey, options, in: $0).perform() })
    })
}

extension Flag {
  fileprivate static let keepOwnerKeys = Flag(
    "--keep-owner-keys", help: "only wrap owners' keys again, and do not replace them"
  ) {
    $0.rotation.keepsOwnerKeys = true
  }

  fileprivate static let newKeyFile = Flag("--new-key-file", "FILE", help: "the file that holds the new key; required")
  {
    $0.newKeyPath = try $1.name()
  }
}
