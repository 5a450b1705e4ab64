import FieldCrypto
import StoreAPI
import Wording

#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// Puts a whole new file in the place of a database, which may be ruined or missing.
package struct FileReplacement {
  private let label: String
  private let path: String
  private let existing: DatabaseFile?

  private var arriving: String { path + ".restoring" }

  package init(of written: String) throws {
    label = written
    existing = FileManager.default.fileExists(atPath: written) ? try DatabaseFile(written) : nil
    path = existing?.path ?? written
  }

  /// If `fill` throws, the database is as it was.
  package func perform(_ fill: (_ sink: ([UInt8]) throws -> Void) throws -> Void) throws {
    let lock = existing.map(RunnerLock.init)
    defer { lock?.release() }
    guard try lock?.claim() != false, !isOpenAnywhere else { throw inUse }
    unlink(arriving)
    let file = try PendingFile(at: arriving)
    try fill(file.write)
    try file.publish()
    defer { unlink(arriving) }
    try FaultInjection.step()
    try foldLogs()
    var old = stat()
    if stat(path, &old) == 0 {
      chmod(arriving, old.st_mode & 0o777)
      _ = chown(arriving, old.st_uid, old.st_gid)
    }
    // SQLite would apply another database's log to the new file.
    for suffix in ["-wal", "-shm", "-journal"] where unlink(path + suffix) != 0 && errno != ENOENT {
      throw OpenFile.failure("delete", path + suffix)
    }
    try FaultInjection.step()
    guard rename(arriving, path) == 0 else { throw OpenFile.failure("replace", path) }
    try OpenFile(reading: URL(filePath: path).deletingLastPathComponent().path).sync()
  }

  /// So that a crash before the rename loses none of the old database's commits.
  private func foldLogs() throws {
    guard existing != nil else { return }
    if isOpenAnywhere { throw inUse }
    do {
      let connection = try Connection(path: path)
      for sql in ["PRAGMA locking_mode = EXCLUSIVE", "BEGIN EXCLUSIVE", "COMMIT", "PRAGMA wal_checkpoint(TRUNCATE)"] {
        _ = try connection.integer(sql)
      }
    } catch let error as StoreError {
      // Any other failure says that it is ruined.
      if error.kind == .busy { throw inUse }
    }
  }

  /// Outside WAL mode an idle connection holds no lock. Linux shows it among the descriptors of the processes that we may see.
  private var isOpenAnywhere: Bool {
    let files = FileManager.default
    return ((try? files.contentsOfDirectory(atPath: "/proc")) ?? []).filter { Int($0) != nil }.contains { process in
      ((try? files.contentsOfDirectory(atPath: "/proc/\(process)/fd")) ?? []).contains {
        (try? files.destinationOfSymbolicLink(atPath: "/proc/\(process)/fd/\($0)")) == path
      }
    }
  }

  private var inUse: StoreError {
    StoreError(.busy, "\(label) is in use", hint: "close it in the application first; nothing was changed")
  }
}
