import Testing

@testable import FieldCrypto

struct NonceTests {
  private func nonces(_ count: Int, drawn draw: NonceDraw) throws -> [[UInt8]] {
    let source = NonceSource(draw)
    return try (0..<count).map { _ in Array(try source.next()) }
  }

  /// Each bit is set in half of them, give or take eight standard deviations.
  @Test(arguments: [NonceDraw.singly, .ahead, .sorted])
  func noneRepeatsAndEveryBitIsRandom(_ draw: NonceDraw) throws {
    let drawn = try nonces(256 + 2048, drawn: draw)
    #expect(Set(drawn).count == drawn.count && drawn.allSatisfy { $0.count == 12 })
    for bit in 0..<96 {
      #expect((960...1344).contains(drawn.count { $0[bit / 8] >> (bit % 8) & 1 == 1 }))
    }
  }

  @Test(arguments: [(NonceDraw.sorted, true), (.ahead, false)])
  func onlySortedDrawsComeInOrder(_ draw: NonceDraw, isSorted: Bool) throws {
    let firstBytes = try nonces(256, drawn: draw).map { $0[0] }
    #expect((firstBytes == firstBytes.sorted()) == isSorted)
  }
}
