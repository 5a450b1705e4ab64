import FieldCrypto
import MigrationEngine
import StoreAPI
import Wording

#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// A property list, binary or XML, which is replaced whole and keeps its form.
package struct PropertyListFile: PreferenceStorage {
  private static let largest = 64 << 20
  private static let arrivingSuffix = ".migrator-new"

  package let label: String
  private let path: String

  package init(at path: String) {
    label = path
    self.path = URL(filePath: path).resolvingSymlinksInPath().path
  }

  package func values(of names: [String]) throws -> [String: PreferenceValue] {
    try read().root.filter { names.contains($0.key) }.mapValues {
      switch $0 {
      case .text(let text): .text(Array(text.utf8))
      case .data(let data): .data(Array(data))
      case .flag(let flag): .flag(flag)
      default: .other
      }
    }
  }

  package func write(_ changes: [(name: String, value: PreferenceValue?)]) throws {
    var (root, form) = try read()
    for (name, value) in changes {
      switch value {
      case .text(let bytes): root[name] = .text(String(decoding: bytes, as: UTF8.self))
      case .data(let bytes): root[name] = .data(Data(bytes))
      case .flag(let flag): root[name] = .flag(flag)
      case .other, nil: root[name] = nil
      }
    }
    let encoder = PropertyListEncoder()
    encoder.outputFormat = form
    let bytes = try encoder.encode(root)
    guard try PropertyListDecoder().decode([String: PropertyList].self, from: bytes) == root else {
      throw MigrationError(
        .failed, "\(label) has a value that would not be written back as it is", hint: "it was not changed")
    }
    try Self.replace(path, with: Array(bytes))
  }

  package func removeLeftovers() throws {
    let arriving = path + Self.arrivingSuffix
    if unlink(arriving) != 0, errno != ENOENT { throw OpenFile.failure("delete", arriving) }
  }

  /// All or nothing, with the permissions of the file that was there.
  static func replace(_ path: String, with bytes: [UInt8]) throws {
    let (files, arriving) = (FileManager.default, path + arrivingSuffix)
    try? files.removeItem(atPath: arriving)
    let file = try PendingFile(at: arriving)
    try file.write(bytes)
    try file.publish()
    let kept = try? files.attributesOfItem(atPath: path).filter {
      [.posixPermissions, .ownerAccountID, .groupOwnerAccountID].contains($0.key)
    }
    try? files.setAttributes(kept ?? [:], ofItemAtPath: arriving)
    try FaultInjection.step()
    guard rename(arriving, path) == 0 else { throw OpenFile.failure("replace", path) }
    try OpenFile(reading: URL(filePath: path).deletingLastPathComponent().path).sync()
  }

  /// A decoder's own error is dropped, since it may quote a value.
  private func read() throws -> (root: [String: PropertyList], form: PropertyListDecoder.PropertyListFormat) {
    guard let file = try? OpenFile(reading: path) else {
      throw MigrationError(.usage, "cannot read \(label)", hint: "check \(option: .database)", reason: .missingFile)
    }
    var form = PropertyListDecoder.PropertyListFormat.binary
    guard file.size <= Self.largest,
      let root = try? PropertyListDecoder().decode(
        [String: PropertyList].self, from: Data(contentsOf: URL(filePath: path)), format: &form), form != .openStep
    else {
      throw MigrationError(
        .usage,
        "\(label) is damaged, or is no property list of preferences in binary or XML, up to \(Self.largest.byteSize)",
        hint: "nothing was changed")
    }
    return (root, form)
  }
}
