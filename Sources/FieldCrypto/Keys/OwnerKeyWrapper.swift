import Primitives

/// Wraps and unwraps any number of owners' keys under one key. It serves one thread.
package final class OwnerKeyWrapper {
  private let id: KeyID
  private let format: EnvelopeFormat

  package init(_ key: EncryptionKey) throws {
    id = key.id
    format = try EnvelopeFormat(context: "user_keys", bindsRow: true, keyring: KeySet(current: key.wrappingKey()))
  }

  package func wrap(_ key: EncryptionKey, for owner: String) throws -> WrappedOwnerKey {
    var bytes = key.withBytes { Array($0) }
    defer { bytes.wipe() }
    var envelope: [UInt8] = []
    _ = try format.seal(Value(.blob, bytes[...]), in: RowContext(key: Array(owner.utf8)), into: &envelope)
    var text = Self.naming(key, in: String(decoding: envelope, as: UTF8.self))
    // Under the owner's own key, so that they go wherever it does.
    let earlier = try key.earlier.map { Self.naming($0, in: try key.wrap($0, context: WrappedOwnerKey.earlierContext)) }
    if !earlier.isEmpty { text = text.dropLast() + #","earlier":[\#(earlier.joined(separator: ","))]}"# }
    return WrappedOwnerKey(owner: owner, wrappedDEK: text, under: id)
  }

  package func unwrap(_ row: WrappedOwnerKey) throws -> EncryptionKey {
    var bytes: [UInt8] = []
    defer { bytes.wipe() }
    switch try format.open(Self.envelope(in: row.wrappedDEK), in: RowContext(key: Array(row.owner.utf8)), into: &bytes)
    {
    case .sealed(.blob) where bytes.count == EncryptionKey.size:
      return try row.addingEarlierKeys(to: EncryptionKey { $0.copyBytes(from: bytes) })
    case .foreign where row.mainKeyID != id, .plaintext where row.mainKeyID != id: throw CryptoError.wrongWrappingKey
    default: throw CryptoError.damagedWrappedKey
    }
  }

  /// Without the id that `naming` has put first, an envelope is in the order that is quickest to read.
  private static func envelope(in wrap: String) -> Value {
    var bytes = ArraySlice(wrap.utf8)
    let (opening, closing) = (#"{"dek":""#.utf8, #"","#.utf8)
    let rest = bytes.dropFirst(opening.count + KeyID.digitCount)
    if bytes.starts(with: opening), rest.starts(with: closing) {
      bytes.removeSubrange(1..<rest.startIndex + closing.count)
    }
    return Value(.text, bytes)
  }

  /// The key's id comes first, at a fixed offset, so that an index can find it.
  private static func naming(_ key: EncryptionKey, in envelope: String) -> String {
    #"{"dek":"\#(key.id)","# + envelope.dropFirst()
  }
}
