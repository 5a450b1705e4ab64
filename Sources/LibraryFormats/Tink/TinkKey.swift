import FieldCrypto

/// The key that Tink is given in place of a main key.
package struct TinkKey {
  let key: EncryptionKey
  /// What every message under it starts with: a version, and its id.
  let prefix: [UInt8]

  package init(of main: EncryptionKey) throws {
    key = try main.derived("migrator tink")
    var id = Array((Hex.decode(ArraySlice(key.id.description.utf8)) ?? []).prefix(4))
    // Java holds an id in a signed number, and none may be 0.
    id[0] = id[0] & 0x7F | 0x40
    prefix = [1] + id
  }

  /// The characters of base64 that the prefix alone decides.
  var start: String { String(Base64.text(of: prefix).prefix(6)) }

  func names(_ message: [UInt8]?) -> Bool { message?.starts(with: prefix) == true }

  /// A cleartext keyset in Tink's JSON. The first key seals.
  package static func keyset(of keys: [TinkKey]) -> String {
    let entries = keys.map { entry in
      // An AesGcmKey message, whose third field holds the bytes.
      let value = entry.key.withBytes { Base64.text(of: [0x1A, UInt8($0.count)] + $0) }
      let data =
        #"{"typeUrl":"type.googleapis.com/google.crypto.tink.AesGcmKey","value":"\#(value)","keyMaterialType":"SYMMETRIC"}"#
      return #"{"keyData":\#(data),"status":"ENABLED","keyId":\#(entry.id),"outputPrefixType":"TINK"}"#
    }
    return #"{"primaryKeyId":\#(keys.first?.id ?? 0),"key":[\#(entries.joined(separator: ","))]}"#
  }

  private var id: Int { prefix.dropFirst().reduce(0) { $0 << 8 | Int($1) } }
}
