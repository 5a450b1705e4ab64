import FieldCrypto
import LibraryFormats
import Primitives

extension KeySlot {
  /// A slot that its secret has opened. The key is not to be used before `isVouchedFor` has said so.
  package struct Opening {
    package let key: EncryptionKey
    let slot: KeySlot
    let wrappingKey: EncryptionKey
    let pair: KeyPair

    /// Whether the secret has vouched for the key, or for an earlier one that `record` holds under it. Only a holder of
    /// that earlier key can have put it there.
    package func isVouchedFor(among record: KeyRecord?) throws -> Bool {
      let keys = [key] + (record?.earlierKeys(under: key) ?? [])
      return try !slot.hasVoucher || keys.contains { try slot.vouches(for: $0, by: wrappingKey) }
    }

    /// The slot with its secret's word for the present key, after which no earlier key speaks for it. Nil if it has that.
    func renewed() throws -> KeySlot? {
      guard try !slot.vouches(for: key, by: wrappingKey), try slot.isAuthentic(under: key) else { return nil }
      var renewed = slot
      try renewed.vouch(for: key, by: wrappingKey, holding: pair)
      return renewed
    }
  }
}
