import FieldCrypto
import Foundation
import Testing

struct ForkTests {
  /// In a process of its own: a child of `fork` inherits whatever locks other tests' threads hold.
  @Test func bothSidesOfAForkDrawTheirOwnNonces() async {
    await #expect(processExitsWith: .success) {
      let field = EncryptedField(
        context: "t.v", dialect: .sqlite, keys: FieldKeys(try .generate()), acceptsPlaintext: false)
      let _: String = try field.seal("first")
      let pipe = Pipe()
      // Swift marks `fork` as unavailable, though a server's C code may call it.
      let fork = unsafeBitCast(dlsym(dlopen(nil, RTLD_NOW), "fork"), to: (@convention(c) () -> pid_t).self)
      let child = fork()
      let sealed: String = try field.seal("same")
      if child == 0 { _exit(write(pipe.fileHandleForWriting.fileDescriptor, sealed, sealed.utf8.count) > 0 ? 0 : 1) }
      let childs = try pipe.fileHandleForReading.read(upToCount: sealed.utf8.count)
      waitpid(child, nil, 0)
      #expect(childs?.count == sealed.utf8.count && childs != Data(sealed.utf8))
    }
  }
}
