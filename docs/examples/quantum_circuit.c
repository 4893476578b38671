// One amplitude of a quantum circuit, <0...0| U |0...0>, as a network of 300 tensors in c64. It is
// checked against a state vector that the host carries through the same gates.
#include <vkeinsum.h>

#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { QUBITS = 12, LAYERS = 16, MAX_TENSORS = 2 * QUBITS * (LAYERS + 1) };

static vke_device *device;
static vke_tensor *tensors[MAX_TENSORS];
static int labels[MAX_TENSORS][2], tensor_count;
static int wires[QUBITS], label_count; // the label on which each qubit's wire ends so far
static double complex state[1 << QUBITS] = {1};

static void check(vke_status status)
{
    if (status != VKE_OK) {
        (void)fprintf(stderr, "%s\n", vke_last_error());
        exit(EXIT_FAILURE);
    }
}

static void add_tensor(int rank, const float complex *elements, int first, int second)
{
    labels[tensor_count][0] = first;
    labels[tensor_count][1] = second;
    check(vke_tensor_from_host(device, VKE_C64, rank, (int64_t[]){2, 2}, elements,
                               &tensors[tensor_count++]));
}

// The basis state 0 on every wire.
static void cap_wires(void)
{
    for (int qubit = 0; qubit < QUBITS; qubit++)
        add_tensor(1, (float complex[]){1, 0}, wires[qubit], 0);
}

static void rotate(int qubit, float angle, float phase)
{
    float complex turn = cexpf(I * phase) * sinf(angle);
    float complex gate[] = {cosf(angle), -conjf(turn), turn, cosf(angle)};
    add_tensor(2, gate, label_count, wires[qubit]);
    wires[qubit] = label_count++;
    for (int low = 0; low < 1 << QUBITS; low++) {
        int high = low | 1 << qubit;
        if (high == low)
            continue;
        double complex zero = state[low], one = state[high];
        state[low] = gate[0] * zero + gate[1] * one;
        state[high] = gate[2] * zero + gate[3] * one;
    }
}

// A controlled Z is diagonal, so it needs no new labels: a third tensor shares those of the wires.
static void entangle(int qubit, int other)
{
    add_tensor(2, (float complex[]){1, 1, 1, -1}, wires[qubit], wires[other]);
    for (int index = 0; index < 1 << QUBITS; index++)
        if (index >> qubit & index >> other & 1)
            state[index] = -state[index];
}

static void build_circuit(void)
{
    for (int qubit = 0; qubit < QUBITS; qubit++)
        wires[qubit] = label_count++;
    cap_wires();
    for (int layer = 0; layer < LAYERS; layer++) {
        for (int qubit = 0; qubit < QUBITS; qubit++)
            rotate(qubit, 0.3F * (float)(qubit + layer + 1), 0.7F * (float)(qubit * layer));
        for (int qubit = layer % 2; qubit + 1 < QUBITS; qubit += 2)
            entangle(qubit, qubit + 1);
    }
    cap_wires();
}

int main(void)
{
    check(vke_device_open(NULL, &device));
    build_circuit();

    const int *lists[MAX_TENSORS];
    for (int index = 0; index < tensor_count; index++)
        lists[index] = labels[index];
    vke_plan_params params = {
        .struct_size = sizeof params,
        .labels = lists,
        .operand_count = tensor_count,
        .operands = tensors,
    };
    vke_plan *plan = NULL;
    vke_tensor *result = NULL;
    float complex amplitude = 0;
    check(vke_plan_create(device, &params, &plan));
    check(vke_plan_run(plan, tensor_count, tensors, NULL, &result));
    check(vke_tensor_to_host(result, &amplitude, sizeof amplitude));

    printf("%d tensors, %.0f multiply-adds\n", tensor_count,
           vke_plan_get_info(plan)->multiply_adds);
    printf("network:      %+.6f %+.6fi\n", crealf(amplitude), cimagf(amplitude));
    printf("state vector: %+.6f %+.6fi\n", creal(state[0]), cimag(state[0]));

    vke_tensor_release(result);
    vke_plan_release(plan);
    for (int index = 0; index < tensor_count; index++)
        vke_tensor_release(tensors[index]);
    vke_device_release(device);
    return cabs(amplitude - state[0]) <= 1e-4 * cabs(state[0]) ? EXIT_SUCCESS : EXIT_FAILURE;
}
