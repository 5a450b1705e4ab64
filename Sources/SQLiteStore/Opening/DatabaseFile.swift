import StoreAPI
import Wording

#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// A file that exists. Only the library may open it: closing any other descriptor would drop the library's locks.
struct DatabaseFile {
  /// As the operator wrote it.
  let label: String
  /// Absolute and free of links, so that SQLite cannot take it for a URI, and two names for it share one lock.
  let path: String

  init(_ written: String) throws {
    label = written
    guard let resolved = realpath(written, nil) else {
      throw StoreError(
        errno == ENOENT ? .missing : .unusable, "cannot open \(written): \(String(cString: strerror(errno)))",
        hint: "check \(option: .database), \(option: .databaseVariable) or the policy's `database`")
    }
    defer { free(resolved) }
    path = String(cString: resolved)
    guard try FileManager.default.attributesOfItem(atPath: path)[.type] as? FileAttributeType == .typeRegular else {
      throw StoreError(
        .unusable, "\(written) is not a file", hint: "name the database's file with \(option: .database)")
    }
  }

  var folder: String { URL(filePath: path).deletingLastPathComponent().path }

  /// A connection to the file, or to a database in memory that stands in for it.
  func connect(for access: StoreAccess) throws -> (connection: Connection, isInMemory: Bool) {
    do {
      guard let connection = try openDatabase() else { return (try loadDump(for: access), true) }
      if access == .sandbox { return (try copy(connection), true) }
      if access == .writing && (connection.isReadOnly || !FileManager.default.isWritableFile(atPath: folder)) {
        throw StoreError(
          .unusable,
          connection.isReadOnly ? "the file is read-only" : "its folder, where the journal goes, is read-only",
          hint: "run as a user who may write to the file and to its folder")
      }
      return (connection, false)
    } catch var error as StoreError {
      error.message = "\(label): \(error.message)"
      throw error
    }
  }

  /// Nil for a dump. Even a reader asks for write access, without which SQLite could neither recover from a crash
  /// nor remove the WAL's files after itself.
  private func openDatabase() throws -> Connection? {
    let connection = try Connection(path: path)
    do {
      _ = try connection.integer("PRAGMA schema_version")
    } catch let error as StoreError where error.kind == .busy {
      // Only a database can be locked. The engine knows how long to wait for it.
    } catch let error as StoreError where error.kind == .unusable && SQLText.folded(label).hasSuffix(".sql") {
      return nil
    }
    return connection
  }

  private func loadDump(for access: StoreAccess) throws -> Connection {
    guard access == .planning || access == .sandbox else {
      throw StoreError(
        .unusable, "a dump serves only `plan` and a dry run",
        hint: "make a database of it: sqlite3 app.sqlite < \(label)")
    }
    let connection = try Connection(path: ":memory:")
    do {
      try connection.load(script: Data(contentsOf: URL(filePath: path)))
    } catch let error as StoreError {
      throw StoreError(
        .unusable, error.message,
        hint:
          "a dump is what `sqlite3 app.sqlite .dump` prints, or on the command line what `pg_dump` does, in UTF-8")
    }
    if connection.isInTransaction { try connection.execute("COMMIT") }
    // A dump declares its virtual tables by writing to the schema table.
    try connection.execute("PRAGMA writable_schema = RESET")
    return connection
  }

  private func copy(_ source: Connection) throws -> Connection {
    let connection = try Connection(path: ":memory:")
    source.waitForLocks(upTo: 30_000)
    try connection.copy(source)
    return connection
  }
}
