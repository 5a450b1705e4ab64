import FieldCrypto
import Foundation
import LibraryFormats
import Testing

@testable import MigrationPolicy
@testable import PolicyYAML

/// Keeps policies/schema.json in step with the loader.
struct SchemaKeyTests {
  private func member(_ path: String) throws -> Any {
    let schema = try JSONSerialization.jsonObject(
      with: Data(contentsOf: repository.appending(path: "policies/schema.json")))
    return try path.split(separator: "/").reduce(schema) {
      try #require(($0 as? [String: Any])?[String($1)], "\(path)")
    }
  }

  private func expect<Word: CaseIterable & RawRepresentable<String>>(
    _: Word.Type, and others: [String] = [], at path: String
  ) throws {
    try expect(Word.allCases.map(\.rawValue) + others, at: path)
  }

  private func choices(of option: String) -> [String] {
    Array(Set(FormatRegistry.all.flatMap(\.options).filter { $0.name == option }.flatMap { $0.choices }))
  }

  private func expect(_ expected: [String], at path: String) throws {
    let found = try member(path)
    let words = (found as? [String: Any]).map { Array($0.keys) } ?? found as? [String]
    #expect(words?.sorted() == expected.sorted(), "\(path)")
  }

  @Test func theSchemaHasExactlyTheLoadersKeys() throws {
    try expect(Policy.Key.self, and: FormatChoice.inheritedOptions, at: "properties")
    try expect(TablePolicy.Key.self, at: "definitions/table/properties")
    try expect(FieldPolicy.Key.self, and: FormatChoice.fieldOptions, at: "definitions/field/properties")
    try expect(FieldPolicy.Lookup.Key.self, at: "definitions/lookup/properties")
  }

  @Test func theSchemaHasExactlyTheLoadersChoices() throws {
    try expect(Sensitivity.Threshold.self, at: "properties/encrypt/enum")
    try expect(Sensitivity.self, at: "definitions/field/properties/sensitivity/enum")
    try expect(FieldPolicy.Binding.self, at: "definitions/field/properties/bind/enum")
    try expect(FieldPolicy.Foreign.self, at: "definitions/field/properties/foreign/enum")
    try expect(choices(of: "type"), at: "definitions/type/enum")
    try expect(BlindIndex.Normalization.self, at: "definitions/step/enum")
    try expect(FormatRegistry.names, at: "definitions/format/enum")
    try expect(choices(of: "encoding"), at: "definitions/encoding/enum")
    try expect(choices(of: "digest"), at: "definitions/digest/enum")
  }
}
