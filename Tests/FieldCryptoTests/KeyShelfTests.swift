import Testing

@testable import FieldCrypto

struct KeyShelfTests {
  @Test func everyKeyComesBackWithItsEarlierOnes() throws {
    func contents(of key: EncryptionKey) -> [String] {
      ([key] + key.earlier).map { member in "\(member.id) \(member.withBytes { Array($0) })" }
    }
    // Enough that some keys and their earlier ones lie in different blocks.
    let keys = try (0..<1500).map { try $0 == 0 ? EncryptionKey.generate() : EncryptionKey.generate().successor() }
    let shelf = KeyShelf()
    let places = try ([EncryptionKey.generate()] + keys).map(shelf.add).dropFirst()
    #expect(places.map { contents(of: shelf[$0]) } == keys.map(contents))
  }
}
