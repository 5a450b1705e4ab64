import Foundation
import Testing

@testable import FieldCrypto

struct PaddingTests {
  private let keys: FieldKeys

  init() throws {
    keys = FieldKeys(try EncryptionKey.generate())
  }

  private func field(pad: Int?, bind: EncryptedField.Binding = .column) -> EncryptedField {
    EncryptedField(context: "people.faith", dialect: .sqlite, bind: bind, pad: pad, keys: keys, acceptsPlaintext: false)
  }

  @Test(arguments: [0, 1, 30, 31, 32, 63, 64], [UInt8(0), 0x80, 0x41])
  func anyBytesComeBackFromTheNextMultiple(count: Int, byte: UInt8) throws {
    let value = Data(repeating: byte, count: count)
    let stored: String = try field(pad: 32).seal(value)
    let members = try JSONSerialization.jsonObject(with: Data(stored.utf8)) as? [String: Any]
    #expect(Base64URL.decode(Array((members?["ct"] as? String ?? "").utf8))?.count == (count / 32 + 1) * 32)
    #expect(members?["alg"] as? String == "AES-GCM-256-PAD" && members?["t"] as? String == "blob+pad")
    #expect(try field(pad: nil).open(Data.self, from: stored) == value)
  }

  @Test(arguments: [EncryptedField.Binding.column, .unbound])
  func noChangeOfLabelGivesAnotherValue(bind: EncryptedField.Binding) throws {
    let padded: String = try field(pad: 32, bind: bind).seal("none")
    let plain: String = try field(pad: nil, bind: bind).seal(Data([0x41, 0x80, 0]))
    let relabelled = [
      padded.replacing("-PAD", with: ""), padded.replacing("-PAD", with: "").replacing("+pad", with: ""),
      plain.replacing("256", with: "256-PAD", maxReplacements: 1),
      plain.replacing("256", with: "256-PAD", maxReplacements: 1).replacing(#""blob""#, with: #""blob+pad""#),
    ]
    for stored in relabelled {
      let error = #expect(throws: FieldCryptoError.self) {
        try field(pad: 32, bind: bind).open(Data.self, from: stored)
      }
      #expect(error?.kind == .damaged)
    }
  }

  @Test func aSizeOutOfRangeIsMisuse() {
    #expect(#expect(throws: FieldCryptoError.self) { try field(pad: 0).seal("none") }?.kind == .misuse)
  }
}
