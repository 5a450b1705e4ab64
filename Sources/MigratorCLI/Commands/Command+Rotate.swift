import MigrationEngine
import Wording

extension Command {
  static let rotate = Command(
    name: "rotate", summary: "move every value to a new key; resumes by itself",
    details: """
      Makes the new key the database's, seals every value again under it in batches, and validates. No plaintext goes
      to the database. Give the application both keys first. From the first batch on, other commands need the new key.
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
