import Primitives

#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// A new file that has no name until it is whole, so that however the process ends there is nothing to clean up.
///
/// Linux can give such a file a name. Where the system or the file system cannot, it is copied to its name instead.
package struct PendingFile {
  let file: OpenFile
  private let path: String
  private let folder: String
  private let permissions: UInt16

  /// Fails if something is at `path`. Only a file that holds no secret is given other `permissions`.
  /// Tests turn `triesLinking` off to take the path of other systems.
  package init(at path: String, permissions: UInt16 = 0o600, triesLinking: Bool = true) throws {
    var status = stat()
    guard lstat(path, &status) != 0 else { throw Self.exists(path) }
    let folder = path.lastIndex(of: "/").map { String(path[...$0]) } ?? "./"
    self.path = path
    self.folder = folder
    self.permissions = permissions
    let linkable = triesLinking ? Self.openLinkable(in: folder, permissions) : -1
    file = try linkable >= 0 ? OpenFile(linkable, opened: "create", at: path) : Self.unlinked(in: folder, for: path)
  }

  package func write(_ bytes: [UInt8]) throws { try file.write(bytes) }

  /// Gives the file its name, durably, unless something has taken that name in the meantime.
  package func publish() throws {
    try file.sync()
    if linkat(AT_FDCWD, "/proc/self/fd/\(file.descriptor)", AT_FDCWD, path, AT_SYMLINK_FOLLOW) != 0 {
      try Self.deferringSignals(copy)
    }
    try OpenFile(reading: folder).sync()
  }

  private func copy() throws {
    let named: OpenFile
    do {
      named = try OpenFile(creating: path, permissions: permissions)
    } catch let error as FieldCryptoError where error.errorNumber == EEXIST {
      throw Self.exists(path)
    }
    do {
      try file.rewind()
      while case let bytes = try file.read(upTo: 1 << 20), !bytes.isEmpty { try named.write(bytes) }
      try named.sync()
    } catch {
      unlink(path)
      throw error
    }
  }

  private static func openLinkable(in folder: String, _ permissions: UInt16) -> Int32 {
    #if os(Linux)
      open(folder, __O_TMPFILE | O_RDWR | O_CLOEXEC, mode_t(permissions))
    #else
      -1
    #endif
  }

  private static func unlinked(in folder: String, for path: String) throws -> OpenFile {
    let name = try folder + ".migrator-" + Hex.string(FieldCryptoError.translating { try RandomBytes.draw(8) })
    return try deferringSignals {
      let file = try OpenFile(open(name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0o600), opened: "create", at: path)
      guard unlink(name) == 0 else { throw OpenFile.failure("delete", name) }
      return file
    }
  }

  /// For the moments in which an unfinished file has a name.
  private static func deferringSignals<Result>(_ body: () throws -> Result) rethrows -> Result {
    var all = sigset_t()
    var before = sigset_t()
    sigfillset(&all)
    pthread_sigmask(SIG_BLOCK, &all, &before)
    defer { pthread_sigmask(SIG_SETMASK, &before, nil) }
    return try body()
  }

  private static func exists(_ path: String) -> FieldCryptoError {
    FieldCryptoError(.misuse, "\(path) already exists, and is never overwritten")
  }
}
