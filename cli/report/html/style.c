#include "report/html/page.h"

/* In parts, since ISO C promises string literals of only 4,095 bytes. */
static const char colors[] =
	":root{color-scheme:light dark;--page:#f6f7f9;--card:#fff;--text:#1c2128;--faint:#59636e;"
	"--rule:#d5dae0;--lane:#dfe3e8;--a:#b3261e;--a-wash:#ffebe9;--b:#116329;--b-wash:#dcf8e2;"
	"--accent:#0a58ca;--warn:#7a5200;--warn-wash:#fff5d1}\n"
	"@media(prefers-color-scheme:dark){:root{--page:#0f1318;--card:#181d24;--text:#e3e8ee;"
	"--faint:#9ba6b2;--rule:#353d47;--lane:#2f3741;--a:#ff9088;--a-wash:#3d1d20;--b:#66d683;"
	"--b-wash:#15321f;--accent:#79b8ff;--warn:#eac45c;--warn-wash:#33290f}}\n";

static const char page[] =
	"*{box-sizing:border-box}\n"
	"body{margin:0 auto;padding:1.5rem 1rem;max-width:76rem;background:var(--page);"
	"color:var(--text);font:15px/1.5 system-ui,sans-serif;overflow-wrap:anywhere}\n"
	"code,pre,.tree{font:.87rem/1.65 ui-monospace,Menlo,Consolas,monospace}\n"
	"code{white-space:pre-wrap}\n"
	"pre{margin:.5rem 0;padding:.5rem .75rem;white-space:pre-wrap;background:var(--page);"
	"border-radius:6px}\n"
	"h1{margin:0 0 .75rem;font-size:1.6rem}\n"
	"h2,h3{margin:1.6rem 0 .5rem;font-size:1.05rem}\n"
	"h3{margin-top:1.1rem;font-size:.95rem}\n"
	"p{margin:.4rem 0}\n"
	"small,footer,th,.faint{color:var(--faint);font-size:.87rem;font-weight:400}\n"
	"footer{margin-top:2rem}\n"
	"table{border-collapse:collapse}\n"
	"td,th{padding:.15rem 1.2rem .15rem 0;text-align:left;vertical-align:baseline}\n"
	".number{text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}\n"
	".ruled td{border-top:1px solid var(--rule)}\n"
	".total{font-weight:600}.indented{padding-left:1rem}\n"
	".card{margin:.5rem 0;padding:.6rem 1rem;background:var(--card);"
	"border:1px solid var(--rule);border-radius:8px}\n"
	".lead{font-size:1.15rem;font-weight:600}\n"
	".a,.diverged,.errors{color:var(--a)}.b,.same{color:var(--b)}\n"
	".missing,.unknown,.limited{color:var(--warn)}.updated{color:var(--accent)}\n"
	".warning{padding:.4rem 1rem;background:var(--warn-wash);border-radius:8px}\n"
	"nav+h2~.warning{margin-top:1rem}\n"
	".chip{display:inline-block;margin:0 .3rem .3rem 0;padding:.25rem .9rem;"
	"background:var(--card);border:1px solid;border-radius:1rem;text-decoration:none}\n"
	".kind{padding:.05rem .5rem;background:var(--lane);border-radius:1rem;font-size:.8rem;"
	"white-space:nowrap}\n"
	".plain,.pairs,.stack{list-style:none}\n"
	".pairs{columns:20rem;margin:.5rem 0;padding:0}\n"
	".pairs li{break-inside:avoid}\n"
	".stack{margin:.3rem 0;padding:0}\n"
	".stack li{display:inline}.sources li{display:block}\n"
	".label{white-space:nowrap;vertical-align:top}\n"
	".stack li+li::before{content:'\\203a';padding:0 .4rem 0 .15rem;color:var(--faint)}\n"
	"article{margin-top:.6rem;padding-top:.6rem;border-top:1px solid var(--rule)}\n"
	".list{padding:0}\n"
	".item{padding:.3rem 1rem}.item+.item{border-top:1px solid var(--rule)}\n"
	".item[open]{padding-bottom:.7rem}\n"
	"summary{cursor:pointer}\n"
	"summary small{white-space:nowrap}\n"
	"[id]{scroll-margin:2rem}\n"
	":has(>:target){box-shadow:inset 3px 0 var(--accent)}\n"
	":focus-visible{outline:2px solid var(--accent);outline-offset:1px}\n";

static const char strip[] =
	".strip{display:grid;grid-template-columns:auto 1fr auto;column-gap:.75rem;"
	"align-items:center;grid-template-rows:20px 28px 20px}\n"
	".strip svg{grid-area:1/2/4/3;width:100%;height:68px;overflow:visible}\n"
	".strip b{grid-column:1}.strip small{grid-column:3}\n"
	".strip b,.strip small{grid-row:1}.strip .low{grid-row:3}\n"
	".strip rect{fill:var(--lane)}.strip a rect{fill:var(--faint)}\n"
	".strip a .a,.strip a .b{fill:currentColor}\n"
	".strip path{fill:var(--faint);opacity:.3}\n"
	".strip .many rect{fill-opacity:.55;stroke:var(--card);vector-effect:non-scaling-stroke}\n"
	".strip a:hover path,.strip a:focus path{fill:var(--accent);opacity:1}\n";

static const char tree[] =
	".tree{margin:.6rem 0 .3rem;border:1px solid var(--rule);border-radius:6px;"
	"overflow:hidden}\n"
	".row,.fork{display:grid;grid-template-columns:1fr 1fr}\n"
	".row>*,.fork>*{min-width:0}\n"
	".row>:last-child,.fork>:last-child{border-left:1px solid var(--rule)}\n"
	".head{background:var(--page);border-bottom:1px solid var(--rule)}\n"
	".head>*{padding:0 .6rem}\n"
	".tree summary{list-style:none;outline-offset:-2px}\n"
	".row:not(.head):hover{background:var(--page)}\n"
	".call{display:flex;padding-right:.5rem}\n"
	".call::before{content:attr(data-line);flex:none;width:var(--digits);text-align:right;"
	"color:var(--faint)}\n"
	".call>i{flex:none;width:calc(4ch + min(var(--depth,0)*2ch,35%));font-style:normal;"
	"display:flex;justify-content:space-between;padding:0 .6ch 0 .8ch}\n"
	".call>i::before{content:''}\n"
	".a>.call,.a details .call{background:var(--a-wash)}\n"
	".b>.call,.b details .call{background:var(--b-wash)}\n"
	".a .call>i::before{content:'\\2212'}.b .call>i::before{content:'+'}\n"
	".tree summary i::after{content:'\\25b8';color:var(--faint)}\n"
	".tree [open]>summary i::after{content:'\\25be'}\n"
	".call samp,.call mark{font:inherit;white-space:pre-wrap}\n"
	".call small{white-space:pre-wrap}\n";

void html_style(FILE *file)
{
	fputs(colors, file);
	fputs(page, file);
	fputs(strip, file);
	fputs(tree, file);
}
