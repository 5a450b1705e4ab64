import FieldCrypto
import StoreAPI

#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// A snapshot that is being written, which only its owner can read. It has another name until it is whole.
package struct SnapshotFile {
  private static let unfinishedSuffix = ".partial"

  private let path: String
  private let file: OpenFile

  init(at path: String) throws {
    self.path = path
    try FaultInjection.step()
    file = try OpenFile(creating: path + Self.unfinishedSuffix)
  }

  var size: Int { file.size }

  func write(_ bytes: [UInt8]) throws {
    try FaultInjection.step()
    try file.write(bytes)
  }

  /// Makes the file durable under its final name.
  func publish() throws {
    try Self.sync(file)
    try FaultInjection.step()
    guard rename(file.path, path) == 0 else { throw OpenFile.failure("rename", file.path) }
    try Self.sync(OpenFile(reading: Self.parent(of: path)))
  }

  /// The names that the snapshot at `path` may have: whole, and unfinished.
  static func names(of path: String) -> [String] { [path, path + unfinishedSuffix] }

  /// Deletes the snapshot of that name, whole or not. One that is already gone is no error.
  static func remove(_ path: String) throws { try names(of: path).forEach(delete) }

  static func removeUnfinished(_ path: String) throws {
    if FileManager.default.fileExists(atPath: path + unfinishedSuffix) { try delete(path + unfinishedSuffix) }
  }

  private static func delete(_ name: String) throws {
    try FaultInjection.step()
    guard unlink(name) == 0 || errno == ENOENT || errno == ENOTDIR else { throw OpenFile.failure("delete", name) }
  }

  package static func createFolder(_ path: String) throws {
    if FileManager.default.fileExists(atPath: path) { return }
    try createFolder(parent(of: path))
    guard mkdir(path, 0o700) == 0 else { throw OpenFile.failure("create the folder", path) }
    #if canImport(Darwin)
      // A device's backup would carry old values past `finalize`. The files inherit the folder's protection.
      var (folder, values) = (URL(filePath: path), URLResourceValues())
      values.isExcludedFromBackup = true
      try folder.setResourceValues(values)
      try? FileManager.default.setAttributes(
        [.protectionKey: FileProtectionType.completeUnlessOpen], ofItemAtPath: path)
    #endif
    try sync(OpenFile(reading: parent(of: path)))
  }

  private static func sync(_ file: OpenFile) throws {
    try FaultInjection.step()
    try file.sync()
  }

  private static func parent(of path: String) -> String { URL(filePath: path).deletingLastPathComponent().path }
}
