"""An EPUB as a book: its HTML documents, in reading order."""

import posixpath
import zlib
from io import BytesIO
from urllib.parse import unquote
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from lxml import etree

from cleaners.book import Book
from cleaners.errors import CurationError
from sources.extract import Extract
from sources.html import read_page
from sources.plain_text import decode

MAX_PACKAGE_BYTES = 16 * 2**20  # of each file that lists the parts; a line for each is 150 bytes
_ENCRYPTION = "META-INF/encryption.xml"


def read_epub(data: bytes, name: str, max_bytes: int) -> Book:
    """The book in an EPUB 2 or 3 file, with its title and authors. Pictures are never read."""
    try:
        with ZipFile(BytesIO(data)) as archive:
            return _read_archive(archive, name, max_bytes)
    except KeyError as error:
        raise CurationError(f"{name}: a part of this EPUB is missing. {error.args[0]}.") from None
    except (
        BadZipFile,
        zlib.error,
        EOFError,
        ValueError,
        RuntimeError,
        etree.XMLSyntaxError,
    ) as error:
        raise CurationError(f"{name}: not an EPUB, or damaged or cut short ({error}).") from None


def _read_archive(archive: ZipFile, name: str, max_bytes: int) -> Book:
    rootfile = _xml(archive, "META-INF/container.xml", name).find(".//{*}rootfile[@full-path]")
    if rootfile is None:
        raise CurationError(f"{name}: this EPUB's container.xml names no package file.")
    package_path = rootfile.get("full-path")
    package = _xml(archive, package_path, name)
    paths = _reading_order(package, posixpath.dirname(package_path))
    _check_size(archive, paths, name, max_bytes)
    if _ENCRYPTION in archive.namelist():
        references = _xml(archive, _ENCRYPTION, name).iterfind(".//{*}CipherReference")
        if {unquote(reference.get("URI", "")) for reference in references} & set(paths):
            raise CurationError(f"{name}: this EPUB's text is locked by DRM and cannot be read.")
    extract = Extract()
    for path in paths:
        part = f"{name} ({path})"
        read_page(decode(_read(archive, path), part), part, extract)
    title = package.findtext(".//{*}metadata//{*}title", "")
    return extract.book(" ".join(title.split()), _authors(package))


def _reading_order(package: etree._Element, folder: str) -> list[str]:
    items = {item.get("id"): item for item in package.iterfind(".//{*}item")}
    paths = []
    for reference in package.iterfind(".//{*}itemref"):
        if (item := items.get(reference.get("idref"))) is None:
            raise KeyError(f"Its spine lists {reference.get('idref')!r}, and its manifest does not")
        if not item.get("media-type", "").startswith("image/"):
            paths.append(posixpath.normpath(posixpath.join(folder, unquote(item.get("href", "")))))
    return list(dict.fromkeys(paths))


def _authors(package: etree._Element) -> list[str]:
    """Creators with the role of author or none. EPUB 2 gives it in place, and EPUB 3 apart."""
    roles = {
        meta.get("refines"): (meta.text or "").strip()
        for meta in package.iterfind(".//{*}meta[@property='role']")
    }
    return [
        " ".join(creator.text.split())
        for creator in package.iterfind(".//{*}creator")
        if creator.text
        and creator.get("{http://www.idpf.org/2007/opf}role", "aut") == "aut"
        and roles.get(f"#{creator.get('id')}", "aut") == "aut"
    ]


def _xml(archive: ZipFile, path: str, name: str) -> etree._Element:
    _check_size(archive, [path], name, MAX_PACKAGE_BYTES)
    return etree.fromstring(_read(archive, path), etree.XMLParser(resolve_entities=False))


def _check_size(archive: ZipFile, paths: list[str], name: str, max_bytes: int) -> None:
    if sum(archive.getinfo(path).file_size for path in paths) > max_bytes:
        raise CurationError(f"{name}: it expands to over {max_bytes >> 20} MB.")


def _read(archive: ZipFile, path: str) -> bytes:
    """A member's bytes, and never more than the size that the archive declares for it."""
    member = archive.getinfo(path)
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
        raise BadZipFile(f"{path} is compressed in a way that EPUB forbids")
    with archive.open(member) as stream:
        return stream.read(member.file_size)
