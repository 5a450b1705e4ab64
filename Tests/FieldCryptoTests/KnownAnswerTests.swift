import Primitives
import Testing

@testable import FieldCrypto

@Suite struct KnownAnswerTests {
  private static let zeroKey = String(repeating: "00", count: 32)
  private static let zeroNonce = String(repeating: "00", count: 12)

  /// Test cases 13, 14 and 16 of the GCM specification submitted to NIST: key, nonce, plaintext, aad, sealed.
  @Test(arguments: [
    [zeroKey, zeroNonce, "", "", "530f8afbc74536b9a963b4f1c4cb738b"],
    [
      zeroKey, zeroNonce, String(repeating: "00", count: 16), "",
      "cea7403d4d606b6e074ec5d3baf39d18d0d1c8a799996bf0265b98b5d48ab919",
    ],
    [
      "feffe9928665731c6d6a8f9467308308feffe9928665731c6d6a8f9467308308", "cafebabefacedbaddecaf888",
      """
      d9313225f88406e5a55909c5aff5269a86a7a9531534f7da2e4c303d8a318a72\
      1c3c0c95956809532fcf0e2449a6b525b16aedf5aa0de657ba637b39
      """,
      "feedfacedeadbeeffeedfacedeadbeefabaddad2",
      """
      522dc1f099567d07f47f37a32a84427d643a8cdcbfe5c0c97598a2bd2555d1aa\
      8cb08e48590dbb3da7b08b1056828838c5f61e6393ba7a0abcc9f66276fc6ece0f4e1768cddf8853bb2d551b
      """,
    ],
  ])
  func aReusedCipherGivesTheNISTAnswers(vector: [String]) throws {
    let cipher = try AESGCM(key: EncryptionKey(parsing: vector[0].utf8))
    let (nonce, plaintext) = try (bytes(hex: vector[1]), bytes(hex: vector[2]))
    let (aad, sealed) = try (bytes(hex: vector[3]), bytes(hex: vector[4]))
    for _ in 0..<2 {
      #expect(try cipher.seal(plaintext[...], nonce: nonce, aad: aad) == sealed)
      #expect(try cipher.open(sealed[...], nonce: nonce, aad: aad) == plaintext)
      #expect(try cipher.open(sealed[...], nonce: nonce, aad: aad + [0]) == nil)
    }
  }

  /// Test cases 1 and 3: salt, info, output.
  @Test(arguments: [
    [
      "000102030405060708090a0b0c", "f0f1f2f3f4f5f6f7f8f9",
      "3cb25f25faacd57a90434f64d0362f2a2d2d0a90cf1a5a4c5db02d56ecc4c5bf34007208d5b887185865",
    ],
    ["", "", "8da4e775a563c18f715f802a063c5a31b8a11f5c5ee1879ec3454e5f3c738d2d9d201395faa4b61a96c8"],
  ])
  func derivationFollowsRFC5869(vector: [String]) throws {
    let (salt, info) = try (bytes(hex: vector[0]), bytes(hex: vector[1]))
    var output: [UInt8] = []
    try [UInt8](repeating: 0x0B, count: 22).withUnsafeBytes { secret in
      try output.append(count: 42) { try HKDF.derive(from: secret, salt: salt, info: info, into: $0) }
    }
    #expect(Hex.string(output) == vector[2])
  }

  @Test func aDigestTakesPiecesAndStartsAgain() throws {
    let digest = try Digest()
    for piece in ["a", "", "bc"] { try digest.update(ArraySlice(piece.utf8)) }
    #expect(try Hex.string(digest.finish()) == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad")
    #expect(try Hex.string(digest.finish()) == "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855")
  }

  @Test func hexReadsEitherCaseAndNothingElse() {
    #expect(Hex.decode(Array("--00aFf9".utf8).dropFirst(2)) == [0x00, 0xAF, 0xF9])
    for text in ["0", "0g", "0:", "@0", " 0"] { #expect(Hex.decode(ArraySlice(text.utf8)) == nil) }
  }
}
