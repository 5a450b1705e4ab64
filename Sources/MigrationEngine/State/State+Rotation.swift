import FieldCrypto

// The transitions of a rotation.
extension State {
  mutating func beginRotation(from oldKey: EncryptionKey, to newKey: EncryptionKey) throws {
    key = try key?.replacing(oldKey, with: newKey)
    slots = try slots.map { try $0.resealed(from: oldKey, to: newKey) }
  }

  /// A retired key opens values again, until they too have moved.
  mutating func readmit(_ oldKey: EncryptionKey, under newKey: EncryptionKey) throws {
    guard let index = key?.earlier.firstIndex(where: { $0.id == oldKey.id }) else { return }
    key?.earlier[index].retiredAt = nil
    key?.earlier[index].wrapped = try newKey.wrap(oldKey, context: EarlierKey.context)
  }

  mutating func retireEarlierKeys(at time: String) {
    for (index, old) in (key?.earlier ?? []).enumerated() where old.retiredAt == nil {
      key?.earlier[index].retiredAt = time
    }
    dropUnneededKeys()
  }
}
