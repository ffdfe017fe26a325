"""Draws the lettering for the pictures of `perilune map`, in Aileron (CC0), which Pillow carries."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

OUT = Path(__file__).resolve().parents[1] / "crates/perilune-survey/src/raster/picture/font.png"
CHARACTERS = [chr(code) for code in range(32, 127)] + ["°"]
SIDE, SIZE, OVERSAMPLING = 24, 17, 8


def main() -> None:
    font = ImageFont.load_default(SIZE * OVERSAMPLING)
    atlas = Image.new("L", (SIDE * len(CHARACTERS), SIDE))
    for index, character in enumerate(CHARACTERS):
        large = Image.new("L", (SIDE * OVERSAMPLING, SIDE * OVERSAMPLING))
        ImageDraw.Draw(large).text((2 * OVERSAMPLING, 18 * OVERSAMPLING), character, 255, font, "ls")
        cell = large.reduce(OVERSAMPLING)
        cell.putpixel((0, 0), round(font.getlength(character) / OVERSAMPLING + (character == " ")))
        atlas.paste(cell, (index * SIDE, 0))
    atlas.save(OUT, optimize=True)


if __name__ == "__main__":
    main()
