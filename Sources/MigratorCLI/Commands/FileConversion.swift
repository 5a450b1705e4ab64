import FieldCrypto
import MigrationEngine
import Wording

/// `encrypt --file` or `decrypt --file`. It watches no signal: the output has no name until it is whole.
struct FileConversion {
  let context: Context
  let input: String
  let output: String

  func perform(_ verb: String, _ convert: (FileCipher, URL, URL) throws -> Void) throws {
    let key = try context.requiredKey()
    guard access(input, R_OK) == 0 else {
      throw MigrationError(
        .usage, "cannot read \(input): \(String(cString: strerror(errno)))", hint: "check the path after --file")
    }
    do {
      try convert(FileCipher(keys: FieldKeys(key)), URL(filePath: input), URL(filePath: output))
    } catch let error as FieldCryptoError {
      throw explanation(of: error, key: key.id)
    }
    try context.console.report(["key_id": key.id.description, "path": output]) { ["\(verb) \(input) into \(output)."] }
  }

  private func explanation(of error: FieldCryptoError, key: KeyID) -> MigrationError {
    switch error.kind {
    case .damaged: MigrationError(.failed, "\(input): \(error)", hint: "nothing was written; try another copy of it")
    case .foreign: MigrationError(.usage, "\(input): \(error)", hint: "the key that was given has the id \(key)")
    case .misuse: MigrationError(.usage, error.description, hint: "choose another name after --out")
    default: MigrationError(.failed, error.description, hint: "check the paths, their permissions and the free space")
    }
  }
}
