# SPDX-License-Identifier: (GPL-2.0-only OR BSD-2-Clause)
%YAML 1.2
---
$id: http://devicetree.org/schemas/gpu/qcom,adreno-always-on-counter.yaml#
$schema: http://devicetree.org/meta-schemas/core.yaml#

title: Qualcomm Adreno always-on counter

maintainers:
  - maintainers@users.noreply.adrenotsync.example

description:
  The 64-bit counter with which an Adreno GPU stamps its work. It is a pair of
  registers, low word first, inside the register space of the GPU or of its GMU.
  Despite the name it can be read only while the GPU's driver keeps it clocked.

properties:
  compatible:
    const: qcom,adreno-always-on-counter

  reg:
    maxItems: 1

  clock-frequency:
    minimum: 1000000
    maximum: 1000000000
    default: 19200000

required:
  - compatible
  - reg

additionalProperties: false

examples:
  - |
    /* With a parent of its own, it suits a bus of one address cell or of two. */
    adreno-counter {
        #address-cells = <1>;
        #size-cells = <1>;
        ranges;

        counter@3d7e220 {
            compatible = "qcom,adreno-always-on-counter";
            reg = <0x3d7e220 0x8>;
        };
    };
