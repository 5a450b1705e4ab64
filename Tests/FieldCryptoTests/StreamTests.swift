import Primitives
import Testing

@testable import FieldCrypto

@Suite struct StreamTests {
  /// The plaintext that fits the first segment, and each later one.
  private static let first = 65_480
  private static let later = 65_520
  private static let segment = 65_536
  private static let pattern = (0..<200_000).map { UInt8($0 % 251) }
  private let header = Array("header".utf8)

  private func seal(_ plaintext: ArraySlice<UInt8>, piece: Int = 1_000_000) throws -> [UInt8] {
    var sealed: [UInt8] = []
    let stream = try SealingStream(key: vectorKey(), associatedData: header) { sealed += $0 }
    for start in stride(from: 0, to: plaintext.count, by: piece) { try stream.write(plaintext[start...].prefix(piece)) }
    try stream.finish()
    return sealed
  }

  private func open(
    _ sealed: ArraySlice<UInt8>, key: EncryptionKey? = nil, associatedData: [UInt8]? = nil, piece: Int = .max
  ) throws -> [UInt8] {
    var rest = sealed
    let stream = try OpeningStream(key: key ?? vectorKey(), associatedData: associatedData ?? header) { limit in
      let bytes = rest.prefix(min(limit, piece))
      rest = rest.dropFirst(bytes.count)
      return Array(bytes)
    }
    var plaintext: [UInt8] = []
    while let segment = try stream.read() { plaintext += segment }
    return plaintext
  }

  @Test func aStreamWrittenByTinkOpens() throws {
    let sealed = try bytes(
      hex: """
        288debc0ecce52de3b3f95b2f97f76a040e2f80d837aa1c157ae856dc50a11d6052495a6644a02dd\
        38451294fc4384886a1d3d2ade7898a638530a27f7360c3411c050d664d294
        """)
    #expect(try open(sealed[...]) == Array("written by Tink".utf8))
  }

  @Test func threeSegmentsAreByteForByteThoseOfTink() throws {
    var sealed = try bytes(hex: "28adb1306f607c9e7327b9f859a6de2657ca60571a91198ef3b983a10a267841f127bab0f0d6f649")
    var cipher = try SegmentCipher(key: vectorKey(), header: sealed, associatedData: header)
    var rest = Self.pattern[..<140_000]
    while !rest.isEmpty {
      sealed += try cipher.seal(rest.prefix(cipher.plaintextSize), isLast: rest.count <= cipher.plaintextSize)
      rest = rest.dropFirst(cipher.plaintextSize)
      try cipher.advance()
    }
    let digest = try Digest()
    try digest.update(sealed[...])
    #expect(try Hex.string(digest.finish()) == "da1c39d669e118edaa689a58692dc905ede80cfeecdc8e6b6ceb5eba853ea67a")
    #expect(try open(sealed[...])[...] == Self.pattern[..<140_000])
  }

  @Test(
    arguments: [
      (0, 1), (1, 1), (first - 1, 1), (first, 1), (first + 1, 2), (first + later - 1, 2), (first + later, 2),
      (first + later + 1, 3),
    ], [37, first, 1_000_000])
  func sizesAroundSegmentBoundariesComeBack(size: (bytes: Int, segments: Int), piece: Int) throws {
    let plaintext = Self.pattern[..<size.bytes]
    let sealed = try seal(plaintext, piece: piece)
    #expect(sealed.count == 40 + size.bytes + 16 * size.segments)
    #expect(try open(sealed[...], piece: piece)[...] == plaintext)
  }

  @Test(arguments: [0, 39, 40, 55, segment, segment + 15, 2 * segment])
  func aCutInTheHeaderOrNearABoundaryIsNamed(count: Int) throws {
    let sealed = try seal(Self.pattern[...])
    #expect(throws: CryptoError.streamTruncated) { try open(sealed[..<count]) }
  }

  @Test func noOtherCutOrChangedByteGoesUnnoticed() throws {
    let sealed = try seal(Self.pattern[...])
    var random = SeededBytes(state: 2)
    for index in [0, 1, 39, sealed.count - 1] + (0..<12).map({ _ in random.number(below: sealed.count) }) {
      var altered = sealed
      altered[index] ^= 1
      #expect(throws: CryptoError.streamAltered) { try open(altered[...]) }
      #expect(throws: CryptoError.self) { try open(sealed[..<index]) }
    }
  }

  @Test(arguments: [[0, 2, 1, 3], [0, 1, 3], [0, 1, 1, 2, 3], [0, 1, 2, 3, 3]])
  func segmentsCannotBeMovedDroppedOrRepeated(order: [Int]) throws {
    let sealed = try seal(Self.pattern[...])
    let rearranged = order.reduce(into: [UInt8]()) { $0 += sealed[($1 * Self.segment)...].prefix(Self.segment) }
    #expect(throws: CryptoError.streamAltered) { try open(rearranged[...]) }
  }

  @Test func anotherKeyOrOtherAssociatedDataFails() throws {
    let sealed = try seal([1, 2, 3])
    #expect(throws: CryptoError.streamAltered) { try open(sealed[...], key: .generate()) }
    #expect(throws: CryptoError.streamAltered) { try open(sealed[...], associatedData: []) }
  }

  @Test func aStreamTakesNothingAfterItsEndOrAFailedWrite() throws {
    struct DiskFull: Error {}
    let finished = try SealingStream(key: vectorKey(), associatedData: []) { _ in }
    try finished.finish()
    #expect(throws: CryptoError.streamClosed) { try finished.write([1]) }

    let failed = try SealingStream(key: vectorKey(), associatedData: []) { if $0.count > 40 { throw DiskFull() } }
    #expect(throws: DiskFull.self) { try failed.write(Self.pattern[...]) }
    #expect(throws: CryptoError.streamClosed) { try failed.finish() }
  }
}
