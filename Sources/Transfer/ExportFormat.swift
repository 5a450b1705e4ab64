import FieldCrypto
import MigrationEngine
import Primitives

/// The layout of an export, which docs/formats.md describes. The names of the properties are the stored format.
enum ExportFormat {
  enum Mark: UInt8 {
    case manifest = 0x4D
    case ownerKey = 0x4B
    case section = 0x54
    case row = 0x52
    case erasure = 0x45
  }

  /// The clear line that leads to the stream's key.
  struct Header: Codable, Equatable {
    var kid: KeyID
    var slots: [KeySlot]?
    var owner: OwnerKey?
  }

  /// A row of `user_keys`, less its times.
  struct OwnerKey: Codable, Equatable {
    var userID: String
    var wrappedDEK: String
    var kekKDF: String
    var kdfSalt: String
    var kdfParams: String
    var schemeVersion: Int

    init(_ row: WrappedOwnerKey) {
      userID = row.owner
      wrappedDEK = row.wrappedDEK
      kekKDF = row.kekKDF
      kdfSalt = row.kdfSalt
      kdfParams = row.kdfParams
      schemeVersion = row.schemeVersion
    }

    var row: WrappedOwnerKey {
      WrappedOwnerKey(
        owner: userID, wrappedDEK: wrappedDEK, kekKDF: kekKDF, kdfSalt: kdfSalt, kdfParams: kdfParams,
        schemeVersion: schemeVersion)
    }
  }

  struct Manifest: Codable {
    var engine: String
    var time: String
    /// Not in an owner's file, which has only `keyIDs`.
    var key: KeyRecord?
    /// The main key's id, then those that it replaced, oldest first.
    var keyIDs: [KeyID]?
    var tables: [Table]
  }

  struct Table: Codable {
    var record: ProtectedTable
    var columns: [Column]
    var rows: Int
  }

  struct Column: Codable {
    var name: String
    var type: String
    var encoding: ValueShape
    /// Only the last one can be.
    var isRowid: Bool?
  }

  /// Introduces the rows of a table of the manifest.
  struct Section: Codable {
    var table: Int
  }

  static let name = Array("migrator export ".utf8)
  static let magic = name + Array("1\n".utf8)
  /// Of both clear lines.
  static let longestHeader = 64 << 10
  static let mostSlots = 16

  static func streamKey(from key: EncryptionKey) throws -> EncryptionKey { try key.derived("migrator export") }

  /// A hash, since OpenSSL limits HKDF's info, and slots are long.
  static func associatedData(for header: [UInt8]) throws -> [UInt8] { try Digest.hash(header[...]) }
}
