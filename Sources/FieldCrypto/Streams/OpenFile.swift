#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// Owns a file descriptor. Errors name the path and the system's reason.
package final class OpenFile {
  let descriptor: Int32
  package let path: String

  /// Takes the result of a call to `open`, which must have been the last system call.
  init(_ descriptor: Int32, opened verb: String, at path: String) throws {
    guard descriptor >= 0 else { throw Self.failure(verb, path) }
    self.descriptor = descriptor
    self.path = path
  }

  package convenience init(reading path: String) throws {
    try self.init(open(path, O_RDONLY | O_CLOEXEC), opened: "read", at: path)
  }

  /// Fails if something is already at `path`.
  package convenience init(creating path: String, permissions: UInt16 = 0o600) throws {
    try self.init(open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode_t(permissions)), opened: "create", at: path)
  }

  deinit { close(descriptor) }

  package var size: Int {
    var status = stat()
    return fstat(descriptor, &status) == 0 ? Int(status.st_size) : 0
  }

  /// Fewer bytes near the end, and none at it.
  package func read(upTo limit: Int) throws -> [UInt8] {
    try [UInt8](unsafeUninitializedCapacity: limit) { buffer, count in
      count = try retrying("read") { systemRead(descriptor, buffer.baseAddress, limit) }
    }
  }

  package func write(_ bytes: [UInt8]) throws {
    var rest = bytes[...]
    while !rest.isEmpty {
      rest = rest.dropFirst(
        try retrying("write") { rest.withUnsafeBytes { systemWrite(descriptor, $0.baseAddress, $0.count) } })
    }
  }

  func rewind() throws { _ = try retrying("read") { Int(lseek(descriptor, 0, SEEK_SET)) } }

  package func sync() throws { _ = try retrying("sync") { Int(syncToDisk(descriptor)) } }

  package static func failure(_ verb: String, _ path: String, code: Int32 = errno) -> FieldCryptoError {
    var error = FieldCryptoError(.system, "cannot \(verb) \(path): \(String(cString: strerror(code)))")
    error.errorNumber = code
    return error
  }

  /// An application's signal handlers may interrupt any call.
  private func retrying(_ verb: String, _ call: () -> Int) throws -> Int {
    while true {
      let result = call()
      if result >= 0 { return result }
      if errno != EINTR { throw Self.failure(verb, path) }
    }
  }
}

/// `fsync`, which on Apple's systems stops at the drive's cache. Not every file system there can go further.
private func syncToDisk(_ descriptor: Int32) -> Int32 {
  #if canImport(Darwin)
    if fcntl(descriptor, F_FULLFSYNC) == 0 { return 0 }
  #endif
  return fsync(descriptor)
}

private let systemWrite: @Sendable (Int32, UnsafeRawPointer?, Int) -> Int = { write($0, $1, $2) }
private let systemRead: @Sendable (Int32, UnsafeMutableRawPointer?, Int) -> Int = { read($0, $1, $2) }
