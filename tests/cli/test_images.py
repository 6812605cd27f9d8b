"""PNG images, read with Pillow."""

from pathlib import Path

import numpy as np
import pytest
from harness import hydro, keys, need
from long_runs import cells, contents, names, waves
from support import error_of

Image = pytest.importorskip("PIL.Image", reason="python3-pil is not installed")

TOP_SHADE = 184
FIELDS = ["density", "pressure", "energy", "speed", "vorticity", "schlieren"]


@pytest.fixture(autouse=True)
def with_images():
    need("png", "hdf5")


def shown(field, density, momentum_x, momentum_y, energy, edges="wrap", dx=0.004):
    def slope(values, axis):
        return np.gradient(np.pad(values, 1, edges), dx, axis=axis)[1:-1, 1:-1]

    u, v = momentum_x / density, momentum_y / density
    return {
        "density": density,
        "energy": energy,
        "speed": np.hypot(u, v),
        "pressure": 0.4 * (energy - density * (u**2 + v**2) / 2),
        "vorticity": slope(v, 1) - slope(u, 0),
        "schlieren": np.hypot(slope(density, 0), slope(density, 1)),
    }[field]


def told(path):
    return dict(word.split("=") for word in Image.open(path).text["Description"].split())


def numbers(path, *names):
    return tuple(float(told(path)[name]) for name in names)


def images(folder="."):
    return sorted(Path(folder).glob("Image_*.png"))


def area(path, mode="P"):
    """The pixels that show the grid, with y upward."""
    left, top, width, height = map(int, told(path)["area"].split(","))
    return np.asarray(Image.open(path).convert(mode)).astype(int)[top : top + height, left : left + width][
        ::-1
    ]


def bar(path):
    """The colours along the bar. No other pixel has its part of the palette."""
    shades = np.asarray(Image.open(path))
    in_bar = (shades > TOP_SHADE) & (shades < 248)
    row = in_bar.any(axis=1).argmax()
    return np.asarray(Image.open(path).convert("RGB")).astype(int)[row, in_bar[row]]


def check_places(path, places, side=1):
    """Each pixel has the mean place of its cells on the image's own scale."""
    rows, columns = (range(0, length, side) for length in places.shape)
    means = np.array([[places[y : y + side, x : x + side].mean() for x in columns] for y in rows])
    shades = area(path)
    zoom = len(shades) // len(means)
    assert np.abs(shades - TOP_SHADE * np.kron(means, np.ones((zoom, zoom)))).max() < 0.55


def check_colours(path, values):
    """Each cell has the colour that the bar gives its value."""
    low, high = numbers(path, "low", "high")
    colours, pixels = bar(path), area(path, "RGB")
    along = np.rint(np.clip((values - low) / (high - low), 0, 1) * (len(colours) - 1)).astype(int)
    zoom = len(pixels) // len(values)
    assert np.abs(pixels[::zoom, ::zoom] - colours[along]).max() < 20  # a step of the bar


def spread(values):
    return (values - values.min()) / np.ptp(values)


@pytest.mark.parametrize("scale", ["linear", "log"])
@pytest.mark.parametrize("field", FIELDS)
def test_an_image_shows_the_field(field, scale):
    hydro(*waves(nstepmax=5, nimage=5, image_field=field, image_scale=scale), "--save", "state.h5")
    values, path = shown(field, *cells("state.h5")), "Image_000001.png"
    if scale == "log":
        values = np.abs(values)
        check_places(path, spread(np.log(values)))
    elif field == "vorticity":
        check_places(path, 0.5 + values / np.abs(values).max() / 2)
        check_colours(path, values)
    else:
        check_places(path, np.sqrt(values / values.max()) if field == "schlieren" else spread(values))
    assert [told(path)[key] for key in ("image_field", "image_scale", "step")] == [field, scale, "5"]
    assert numbers(path, "least", "greatest") == pytest.approx([values.min(), values.max()], rel=1e-9)


@pytest.mark.parametrize("field", ["vorticity", "schlieren"])
def test_a_derivative_reads_the_ghosts_at_walls_and_outflows(field):
    words = keys(testcase=1, nx=9, ny=20, dx=0.004, boundary_right=2, nstepmax=60, nimage=60)
    hydro(*words, *keys(image_field=field), "--save", "state.h5")
    values = shown(field, *cells("state.h5"), edges="edge")
    places = values / np.abs(values).max()
    check_places("Image_000001.png", np.sqrt(places) if field == "schlieren" else (1 + places) / 2)


@pytest.mark.parametrize(
    "nx, ny, size, side, ranks", [(103, 71, 16, 7, 4), (20, 100, 50, 2, 3), (611, 500, 611, 1, 2)]
)
def test_a_reduced_image_is_the_same_on_any_ranks(nx, ny, size, side, ranks):
    words = waves(nx=nx, ny=ny, nstepmax=2, nimage=2, image_size=size)
    hydro(*words, "--save", "state.h5")
    hydro(*words, "--output-dir", "ranks", ranks=ranks)
    check_places("Image_000001.png", spread(cells("state.h5")[0]), side)
    assert Path("ranks/Image_000001.png").read_bytes() == Path("Image_000001.png").read_bytes()


@pytest.mark.parametrize("nx, ny, size, side", [(100, 4, 2048, 1), (4, 100, 25, 4)])
def test_a_tube_is_a_curve(nx, ny, size, side):
    words = keys(problem="sod", nx=nx, ny=ny, dtimage=1, image_size=size)
    hydro(*words, "--save", "state.h5")
    hydro(*words, "--output-dir", "ranks", ranks=3)
    path = Path("Image_000001.png")
    assert Path("ranks", path).read_bytes() == path.read_bytes()
    means = cells("state.h5")[0].mean(axis=int(ny > nx)).reshape(-1, side).mean(axis=1)
    assert np.array(Image.open(path).text["Curve"].split(), float) == pytest.approx(means, abs=1e-5)
    ink = area(path, "L") < 100
    low, high = numbers(path, "low", "high")
    for k, mean in enumerate(means):
        x, y = (k + 0.5) / len(means) * ink.shape[1], 16 + (mean - low) / (high - low) * (len(ink) - 32)
        assert ink[int(y) - 1 : int(y) + 2, int(x) - 1 : int(x) + 2].any()
    assert ink.mean() < 0.02


def test_a_curve_says_that_it_is_cut_off():
    for limit, is_cut in ((1, False), (0.9, True)):
        hydro(*keys(problem="sod", nx=100, ny=4, nstepmax=0, nimage=1, image_max=limit))
        assert (area("Image_000000.png", "L")[-12:] < 100).any() == is_cut


def blast(**more):
    return keys(**{"testcase": 1, "nx": 30, "ny": 20, "nimage": 10, "nstepmax": 40, **more})


def test_a_series_that_starts_uniform_and_grows_has_one_range():
    hydro(*blast())
    least, greatest = np.transpose([numbers(path, "least", "greatest") for path in images()])
    assert least[0] == greatest[0] and greatest[1] < greatest[-1]
    assert {numbers(path, "low", "high") for path in images()} == {(least.min(), greatest.max())}
    assert len({Image.open(path).size for path in images()}) == 1
    for number in (0, 1, 4):
        hydro(*blast(nimage=0, nstepmax=10 * number), "--save", "state.h5")
        check_colours(images()[number], cells("state.h5")[0])


@pytest.mark.parametrize("ny", [20, 2])
def test_a_restart_gives_the_images_of_an_unbroken_run(ny):
    hydro(*blast(ny=ny), "--output-dir", "unbroken")
    for end in (10, 20, 40):
        hydro(*blast(ny=ny, chkpt=1, nstepmax=end))
    assert [path.read_bytes() for path in images()] == [path.read_bytes() for path in images("unbroken")]


def test_a_restart_leaves_alone_what_is_not_of_its_series():
    hydro(*blast(chkpt=1, nstepmax=10, image_field="speed"))
    hydro(*blast(chkpt=1, nstepmax=40))
    cut, cropped = images()[2:4]
    cut.write_bytes(cut.read_bytes()[:2000])
    Image.open(cropped).crop((0, 0, 9, 9)).save(cropped)
    before = contents()
    hydro(*blast(chkpt=1, nstepmax=80))
    assert [path.read_bytes() == before[path.name] for path in images()[:5]] == [True] * 4 + [False]


def test_one_hot_cell_at_the_start_does_not_set_the_range():
    hydro(*blast(image_field="pressure", nimage=40, nstepmax=80))
    start, *later = (numbers(path, "greatest")[0] for path in images())
    assert {numbers(path, "high") for path in images()} == {(max(later),)} and start > 10 * max(later)


def test_each_image_may_have_its_own_range():
    hydro(*blast(image_range="each"))
    assert all(numbers(path, "low", "high") == numbers(path, "least", "greatest") for path in images())


@pytest.mark.parametrize(
    "limits", [{"image_min": 0.9, "image_max": 1.2}, {"image_min": -1}, {"image_max": 1.1}]
)
def test_limits_fix_the_range(limits):
    hydro(*blast(**limits), "--save", "state.h5")
    least, greatest = np.transpose([numbers(path, "least", "greatest") for path in images()])
    expected = (limits.get("image_min", least.min()), limits.get("image_max", greatest.max()))
    assert {numbers(path, "low", "high") for path in images()} == {expected}
    check_colours(images()[-1], cells("state.h5")[0])


@pytest.mark.parametrize("limit, end", [({"image_min": 50}, 0), ({"image_max": 1e-3}, -1)])
@pytest.mark.parametrize("scale", ["linear", "log"])
def test_cells_beyond_a_limit_take_the_colour_of_that_end(limit, end, scale):
    hydro(*blast(image_scale=scale, **limit))
    last = images()[-1]
    assert (area(last, "RGB") == bar(last)[end]).all()


@pytest.mark.parametrize("limit", [{"image_min": -3}, {"image_max": 3}])
def test_one_limit_keeps_the_vorticity_about_zero(limit):
    hydro(*blast(image_field="vorticity", **limit))
    assert numbers(images()[-1], "low", "high") == (-3, 3)


def test_a_key_of_images_without_any_is_noted():
    assert "no images without nimage or dtimage" in hydro(*keys(nstepmax=1, image_field="speed")).stdout


@pytest.mark.parametrize(
    "limits, message",
    [
        ({"image_min": 2, "image_max": 2}, "must be below image_max"),
        ({"image_min": 0, "image_scale": "log"}, "image_min=0 has no logarithm"),
        ({"image_max": -1, "image_scale": "log"}, "image_max=-1 has no logarithm"),
    ],
)
def test_limits_that_make_no_range_are_refused(limits, message):
    assert message in error_of(hydro(*blast(**limits), status=2))
    assert names() == []


def test_the_heading_tells_the_time():
    hydro(*blast(nstepmax=10))
    first, second = (np.asarray(Image.open(path).convert("L"))[:38] for path in images())
    assert first[:, :200].min() == 0 and np.array_equal(first[:, :200], second[:, :200])
    assert not np.array_equal(first, second)


@pytest.mark.parametrize(
    "field, scale, nx, ny, backend, ranks, options",
    [
        ("vorticity", "linear", 37, 22, "cpu", 4, []),
        ("schlieren", "log", 22, 90, "cuda", 4, []),
        ("vorticity", "log", 22, 90, "opencl", 1, ["--layout", "aosoa"]),
        ("pressure", "log", 37, 22, "cuda", 1, ["--precision", "single"]),
        ("speed", "linear", 611, 500, "opencl", 1, []),
    ],
)
def test_an_image_is_the_same_on_any_backend(field, scale, nx, ny, backend, ranks, options):
    words = [*waves(nx=nx, ny=ny, nstepmax=3, nimage=2, image_field=field, image_scale=scale), *options]
    hydro(*words)
    hydro(*words, "--output-dir", "other", backend=backend, ranks=ranks)
    for name in ("Image_000000.png", "Image_000001.png", "Image_000002.png"):
        assert Path("other", name).read_bytes() == Path(name).read_bytes()


@pytest.mark.parametrize("field, scale", [("density", "linear"), ("density", "log"), ("speed", "log")])
def test_a_uniform_field_is_one_colour(field, scale):
    hydro(*keys(nstepmax=0, nimage=1, image_field=field, image_scale=scale))
    assert not area("Image_000000.png").any()


def test_a_log_scale_copes_with_gas_at_rest():
    hydro(*keys(nstepmax=4, nimage=4, image_field="speed", image_scale="log"))
    levels = area("Image_000001.png")
    assert (levels[0, 0], levels.max()) == (0, TOP_SHADE)


def test_the_bar_runs_through_inferno():
    hydro(*waves(nstepmax=0, nimage=1))
    colours = bar("Image_000000.png")
    assert (colours[0].tolist(), colours[-1].tolist()) == ([0, 0, 4], [252, 255, 164])
    assert np.diff(colours @ [0.299, 0.587, 0.114]).min() >= 0


def test_dtimage_and_the_prefix():
    for prefix in ("a_", "b_", "film/"):
        hydro(*waves(tend=0.02, dtimage=0.01), env={"HYDROC_IMG_PREFIX": prefix})
    images = [f"Image_00000{number}.png" for number in range(3)]
    assert names() == ["Hydro.ledger", *(prefix + name for prefix in ("a_", "b_") for name in images), "film"]
    assert names("film") == images
