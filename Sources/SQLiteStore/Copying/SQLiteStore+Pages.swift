import CSQLite
import StoreAPI

extension SQLiteStore {
  private static let chunk = 256 << 10

  /// Hands over the bytes of a file that would hold the database as it is at one instant, with no log beside it.
  ///
  /// Writers wait only until the log has been folded into the file. A reader that then finds the log empty keeps every later
  /// checkpoint away from the file.
  package func readPages(_ sink: ([UInt8]) throws -> Void) throws {
    let isInWALMode = try isInWALMode()
    let gate = try Connection(path: file.path)
    gate.waitForLocks(upTo: 250)
    if isInWALMode {
      try gate.begin(for: .writing)
      let isFolded = try connection.rows("PRAGMA wal_checkpoint(PASSIVE)") {
        $0.integer(0) == 0 && $0.integer(1) == $0.integer(2)
      }
      guard isFolded == [true] else {
        throw StoreError(.busy, "another connection's open transaction keeps \(file.label) from being copied")
      }
    }
    try connection.transaction(for: .reading) {
      let size = try connection.integer("PRAGMA page_count") * connection.integer("PRAGMA page_size")
      gate.close()
      for offset in stride(from: 0, to: size, by: Self.chunk) {
        try sink(read(min(Self.chunk, size - offset), at: offset))
      }
    }
  }

  /// Through the library's own descriptor, since closing any other would drop its locks.
  private func read(_ count: Int, at offset: Int) throws -> [UInt8] {
    var handle: UnsafeMutablePointer<sqlite3_file>?
    try connection.check(sqlite3_file_control(connection.handle, "main", SQLITE_FCNTL_FILE_POINTER, &handle))
    var bytes = [UInt8](repeating: 0, count: count)
    let status = handle?.pointee.pMethods.pointee.xRead(handle, &bytes, Int32(count), Int64(offset)) ?? SQLITE_IOERR
    guard status == SQLITE_OK else { throw StoreError(status, "cannot read \(file.label)") }
    return bytes
  }
}
