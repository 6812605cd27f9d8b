// The name of the CPU, from /proc/cpuinfo as Linux writes it on each architecture.

#include "system/processor.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace hydro::cpu {
namespace {

namespace fs = std::filesystem;

class ProcessorName : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(root); }

  void write(const fs::path& path, const std::string& text) const {
    fs::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text;
  }

  [[nodiscard]] std::string of(const std::string& cpuinfo) const {
    write("proc/cpuinfo", cpuinfo);
    const Processor processor = this_processor(root);
    return processor.name + " | " + processor.vendor;
  }

  fs::path root = fs::path(testing::TempDir()) / fmt::format("hydro-processor-{}", getpid());
};

TEST_F(ProcessorName, AVirtualOneIsToldByItsFlag) {
  write("proc/cpuinfo", "model name\t: EPYC\nflags\t\t: fpu avx hypervisor\n");
  EXPECT_TRUE(is_virtual(root));
  write("proc/cpuinfo", "model name\t: EPYC\nflags\t\t: fpu avx\n");
  EXPECT_FALSE(is_virtual(root));
}

std::string arm(const char* implementer, const char* part) {
  return fmt::format(
      "processor\t: 0\nBogoMIPS\t: 200.00\nFeatures\t: fp asimd\nCPU implementer\t: {}\n"
      "CPU architecture: 8\nCPU variant\t: 0x1\nCPU part\t: {}\nCPU revision\t: 0\n\n",
      implementer, part);
}

TEST_F(ProcessorName, IsTheModelNameOnX86) {
  write("sys/class/dmi/id/product_name", "PowerEdge R6525\n");
  const std::string cpu =
      "processor\t: 0\nvendor_id\t: AuthenticAMD\ncpu family\t: 25\nmodel\t\t: 1\n"
      "model name\t: AMD EPYC 7763 64-Core Processor\ncpu MHz\t\t: 2450.000\npower management:\n\n";
  EXPECT_EQ(of(cpu + cpu), "AMD EPYC 7763 64-Core Processor | AuthenticAMD");
}

TEST_F(ProcessorName, TellsArmCoresApartAlsoUnknownOnes) {
  EXPECT_EQ(of(arm("0x46", "0x001") + arm("0x46", "0x001")), "Fujitsu A64FX | Fujitsu");
  EXPECT_EQ(of("model name\t: ARMv8 Processor rev 1 (v8l)\n" + arm("0x41", "0xd0c")),
            "Arm Neoverse-N1 | Arm");
  EXPECT_EQ(of(arm("0x41", "0xd05") + arm("0x41", "0xd0b")), "Arm Cortex-A55 + Arm Cortex-A76 | Arm");
  EXPECT_EQ(of(arm("0xc0", "0xac3")), "Ampere part 0xac3 | Ampere");
  EXPECT_EQ(of(arm("0x99", "0x001")), "implementer 0x99 part 0x001 | implementer 0x99");
}

TEST_F(ProcessorName, TellsMachinesWithTheSameCoreApart) {
  write("proc/device-tree/model", std::string("Some Board") + '\0');
  EXPECT_EQ(of(arm("0x41", "0xd4f")), "Arm Neoverse-V2 (Some Board) | Arm");
  write("sys/class/dmi/id/product_name", "c8g.large\n");
  EXPECT_EQ(of(arm("0x41", "0xd4f")), "Arm Neoverse-V2 (c8g.large) | Arm");
}

TEST_F(ProcessorName, CoversPowerRiscVAndOthers) {
  EXPECT_EQ(
      of("processor\t: 0\ncpu\t\t: POWER9, altivec supported\nclock\t\t: 3800.000000MHz\n\n"
         "timebase\t: 512000000\nplatform\t: PowerNV\nmodel\t\t: 8335-GTH\nmachine\t\t: PowerNV 8335-GTH\n"),
      "POWER9 | IBM");
  const std::string hart = "processor\t: 0\nhart\t\t: 1\nisa\t\t: rv64imafdc\nmmu\t\t: sv39\n";
  EXPECT_EQ(of(hart + "uarch\t\t: sifive,u74-mc\nmvendorid\t: 0x489\nmarchid\t\t: 0x7\n"),
            "RISC-V sifive,u74-mc | sifive");
  EXPECT_EQ(of(hart + "mvendorid\t: 0x5b7\nmarchid\t\t: 0x0\n"), "RISC-V 0x5b7 0x0 | unknown vendor");
  EXPECT_EQ(of(hart), "RISC-V rv64imafdc | unknown vendor");
  EXPECT_EQ(of("vendor_id       : IBM/S390\n\ncpu number      : 0\nmachine         : 8561\n"),
            "IBM Z 8561 | IBM");
  EXPECT_EQ(of("processor\t\t: 0\nModel Name\t\t: Loongson-3A5000\nISA\t\t\t: loongarch64\n"),
            "Loongson-3A5000 | Loongson");
  EXPECT_TRUE(of("").ends_with(" CPU | unknown vendor"));
}

}  // namespace
}  // namespace hydro::cpu
