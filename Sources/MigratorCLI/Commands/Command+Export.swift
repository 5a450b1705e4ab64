import MigrationEngine
import Transfer
import Wording

/// The flags of `export` and `import`.
struct TransferArguments {
  var decrypts = false
  var layout: Export.Layout?
  var oldKeyPath: String?
  var usesRecoveryCode = false
}

extension Command {
  static let export = Command(
    name: "export", summary: "write the encrypted tables, or one owner's rows, to a file",
    details: """
      Writes every column of the recorded tables, from one consistent read, into an encrypted file with the wrapped
      keys. `migrator import` loads it on either engine. With --decrypt it writes plaintext, as JSON Lines or CSV.

      Values travel as they are stored, with any plaintext that is beside a twin or not yet encrypted. The file opens
      with the main key, or with a passphrase or recovery code of its day. With --owner it has only that owner's rows
      and key, and opens with that key or what it was wrapped under.

      It needs to write the history, and refuses an unfinished rotation or rollback. The file appears only when it is
      whole, and replaces no other. With --decrypt, a value that does not open is written as it is and named, and the
      exit status is 1 if `verify` would call it a fault.
      """,
    flags: [
      .exportOut, .owner, .exportDecrypt, .exportFormat, .yes(to: "allow --decrypt to write plaintext"), .maxWait,
    ] + Flag.common,
    streamsEvents: { _ in true },
    action: { context in
      let arguments = context.arguments
      guard let path = arguments.outputPath else {
        throw MigrationError(.usage, "export needs --out", hint: "name a new file")
      }
      guard !arguments.transfer.decrypts || arguments.isConfirmed else {
        throw MigrationError(.usage, "--decrypt writes plaintext into \(path)", hint: "add --yes if you mean it")
      }
      guard arguments.transfer.decrypts || arguments.transfer.layout == nil else {
        throw MigrationError(.usage, "--format is for --decrypt", hint: "add that, or leave it out")
      }
      let layout = arguments.transfer.layout ?? (path.lowercased().hasSuffix(".csv") ? .csv : .jsonLines)
      let summary = try context.watchedDatabase(policy: .optional).open(for: .writing) { database in
        let export = Export(to: path, owner: arguments.owner, in: database)
        return try arguments.transfer.decrypts ? export.opened(as: "export --decrypt", in: layout) : export.sealed()
      }
      return context.console.finish(summary)
    })
}

extension Flag {
  fileprivate static let exportOut = Flag(
    "--out", "FILE", help: "the new file, which only its owner can read; required"
  ) {
    $0.outputPath = try $1.name()
  }
  fileprivate static let exportFormat = Flag(
    "--format", "NAME", choices: Export.Layout.allCases.map(\.rawValue),
    help: "jsonl or csv (default: csv for a .csv file)"
  ) {
    $0.transfer.layout = try $1.choice()
  }
  fileprivate static let exportDecrypt = Flag("--decrypt", help: "write opened values; needs --yes") {
    $0.transfer.decrypts = true
  }
}
