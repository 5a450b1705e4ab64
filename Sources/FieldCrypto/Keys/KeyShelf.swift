import Primitives

/// Holds many keys side by side in protected memory, in a fifth of the room that they take as objects.
package final class KeyShelf {
  /// Where a key stands, followed by its earlier ones.
  package struct Place {
    fileprivate var start: Int32
    fileprivate var count: Int32
  }

  private static let keysPerBlock = 1023

  private var blocks: [SecretBytes] = []
  private var ids: [KeyID] = []

  package init() {}

  package var count: Int { ids.count }

  package func add(_ key: EncryptionKey) -> Place {
    let place = Place(start: Int32(count), count: Int32(1 + key.earlier.count))
    for member in [key] + key.earlier {
      if count % Self.keysPerBlock == 0 { blocks.append(SecretBytes(count: Self.keysPerBlock * EncryptionKey.size)) }
      withBytes(at: count) { member.withBytes($0.copyMemory) }
      ids.append(member.id)
    }
    return place
  }

  package subscript(place: Place) -> EncryptionKey {
    let start = Int(place.start)
    return key(at: start, earlier: (start + 1..<start + Int(place.count)).map { key(at: $0, earlier: []) })
  }

  private func key(at index: Int, earlier: [EncryptionKey]) -> EncryptionKey {
    withBytes(at: index) { EncryptionKey(copying: UnsafeRawBufferPointer($0), id: ids[index], earlier: earlier) }
  }

  private func withBytes<Result>(at index: Int, _ body: (UnsafeMutableRawBufferPointer) -> Result) -> Result {
    let offset = index % Self.keysPerBlock * EncryptionKey.size
    return blocks[index / Self.keysPerBlock].withBytes {
      body(UnsafeMutableRawBufferPointer(rebasing: $0[offset..<offset + EncryptionKey.size]))
    }
  }
}
