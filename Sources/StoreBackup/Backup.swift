import FieldCrypto
import MigrationEngine
import Primitives
import SQLiteStore
import StoreAPI
import Wording

/// `backup`: a whole SQLite store, as it is at one instant, in one encrypted file.
package struct Backup {
  private let path: String
  private let database: OpenDatabase

  package init(to path: String, in database: OpenDatabase) {
    self.path = path
    self.database = database
  }

  package static let notForServers = MigrationError(
    .usage, "backup and restore are for SQLite",
    hint: "for Postgres, pipe `pg_dump` into `migrator encrypt --file /dev/stdin`")

  package func perform() throws -> Summary {
    guard let store = database.tables.store as? SQLiteStore else { throw Self.notForServers }
    return try database.runner.attempting(describesTables: false) {
      let key = try database.vault.dataKey()
      let state = database.ledger.state
      let lines = try BackupHeader(
        kid: key.id, slots: state.slots.filter { try $0.isAuthentic(under: key) }, key: state.key
      ).lines()
      let file = try PendingFile(at: path)
      try file.write(lines)
      let stream = try SealingStream(
        key: BackupHeader.streamKey(from: key), associatedData: Digest.hash(lines[...]), sink: file.write)
      var bytes = 0
      try store.readPages { pages in
        try database.reporter.checkSignal()
        try stream.write(pages[...])
        bytes += pages.count
      }
      try stream.finish()
      try file.publish()
      let message =
        "backed up \(bytes.byteSize) of \(database.tables.catalog.label) into \(path), under the key \(key.id)"
      database.ledger.remark(on: "backup", message)
      return Summary(.done, message)
    }
  }
}
