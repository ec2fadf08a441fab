package results

import (
	"fmt"
	"runtime"

	"github.com/klauspost/cpuid/v2"

	"github.com/trellis/trellis"
)

// A Machine is what measurements were made on. No table mixes machines that differ in any field.
type Machine struct {
	CPU   string `json:"cpu"`
	Cores int    `json:"cores"`
	// Kernels names the set of kernels in use, such as "avx2".
	Kernels string `json:"kernels"`
	// Go is the version of Go, such as "go1.26.1".
	Go string `json:"go"`
}

// ThisMachine describes the machine that is running.
func ThisMachine() Machine {
	return Machine{
		CPU:     fmt.Sprintf("%s (%s)", cpuid.CPU.BrandName, generation(cpuid.CPU)),
		Cores:   runtime.NumCPU(),
		Kernels: trellis.Kernels(),
		Go:      runtime.Version(),
	}
}

func (m Machine) String() string {
	return fmt.Sprintf("%s, %d cores, %s kernels, %s", m.CPU, m.Cores, m.Kernels, m.Go)
}

// generation tells apart CPUs of one brand name. A virtual machine often gives a name as vague as "AMD EPYC".
func generation(cpu cpuid.CPUInfo) string {
	const zen3And4Family, zen5Family = 0x19, 0x1a
	isAMD := cpu.VendorID == cpuid.AMD
	switch {
	case isAMD && cpu.Family == zen5Family:
		return "Zen 5"
	case isAMD && cpu.Family == zen3And4Family && cpu.Has(cpuid.GFNI): // Zen 3 lacks these instructions.
		return "Zen 4"
	case isAMD && cpu.Family == zen3And4Family:
		return "Zen 3"
	default:
		return fmt.Sprintf("family %d, model %d", cpu.Family, cpu.Model)
	}
}
