import FieldCrypto
import StoreAPI

/// That a key was destroyed on purpose, which tells its values from foreign ones.
package struct Erasure: Recorded, Sendable {
  package static let table = StateTable.erasures
  package var recordName: String { id.description }

  package var id: KeyID
  package var time: String
  /// Lets a holder of the main key ask whether it was a given owner's, and names nobody. Early records have none.
  package var ownerMark: String?

  package init(id: KeyID, ownerMark: String? = nil) {
    self.id = id
    self.ownerMark = ownerMark
    time = Date().timestamp
  }

  /// Under the lookup key, which outlives a rotation. A field's context has a dot, so none is this one.
  package static func ownerMarks(under keyring: any Keyring) throws -> BlindIndex {
    try BlindIndex(context: "erased owners", normalize: [], keyring: keyring)
  }

  package static func mark(of owner: OwnerID, by marks: BlindIndex) throws -> String {
    var text: [UInt8] = []
    try marks.index(of: ArraySlice(owner.description.utf8), into: &text)
    return String(decoding: text, as: UTF8.self)
  }
}
