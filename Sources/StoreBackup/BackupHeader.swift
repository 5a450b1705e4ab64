import FieldCrypto
import MigrationEngine
import Wording

/// The two clear lines of a backup, which lead to the key of the stream after them.
struct BackupHeader: Codable {
  private static let magic = Array("migrator backup 1\n".utf8)
  private static let longest = 64 << 10
  private static let mostSlots = 16

  var kid: KeyID
  var slots: [KeySlot]
  /// It holds the earlier keys, for which a slot's secret may have vouched.
  var key: KeyRecord?

  func lines() throws -> [UInt8] {
    let encoder = JSONEncoder()
    encoder.outputFormatting = .sortedKeys
    return Self.magic + (try encoder.encode(self)) + [UInt8(ascii: "\n")]
  }

  /// Leaves `file` at the start of the stream.
  static func read(from file: OpenFile) throws -> (header: BackupHeader, lines: [UInt8]) {
    var lines = try file.read(upTo: magic.count)
    guard lines == magic else { throw MigrationError(.usage, "\(file.path) is not a backup that this migrator reads") }
    repeat {
      guard lines.count < longest, let byte = try file.read(upTo: 1).first else { throw damage(to: file.path) }
      lines.append(byte)
    } while lines.last != UInt8(ascii: "\n")
    guard let header = try? JSONDecoder().decode(Self.self, from: Data(lines[magic.count...])),
      header.slots.count <= mostSlots
    else { throw damage(to: file.path) }
    return (header, lines)
  }

  static func streamKey(from key: EncryptionKey) throws -> EncryptionKey { try key.derived("migrator backup") }

  static func damage(to path: String) -> MigrationError {
    MigrationError(
      .failed, "\(path) is altered or cut off", hint: "the store is as it was; try another copy of the backup")
  }
}
